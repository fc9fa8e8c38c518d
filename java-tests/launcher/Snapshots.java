// modes: default
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;

/** A program cannot tell a start from a snapshot from a cold boot, and a doubtful snapshot is never used. */
public class Snapshots {
  public static class Report {
    static class Lazy { static { System.out.println("initialised on first use"); } }

    public static void main(String[] args) throws Exception {
      System.setProperty("java.locale.providers", System.getProperty("late.providers", "CLDR"));
      System.setProperty("sun.reflect.noInflation", "true");
      System.out.println(((StackTraceElement[]) Thread.class.getMethod("getStackTrace").invoke(Thread.currentThread()))[1].getClassName());
      System.out.println(java.text.NumberFormat.getPercentInstance(Locale.GERMANY).format(0.5).length());
      System.out.println(new TreeMap<>(System.getProperties()) + " " + Arrays.toString(args) + " " + System.getenv("PROBE"));
      System.out.println(new File("x").getAbsolutePath() + " " + Path.of("x").toAbsolutePath() + " " + File.createTempFile("abc", "").getParent());
      System.out.println(Charset.defaultCharset() + " \u00e9 " + Locale.getDefault() + " " + TimeZone.getDefault().getID());
      System.out.printf("%,.2f %s%n", 1234.5, new String(System.in.readAllBytes()));
      System.out.println(Runtime.getRuntime().availableProcessors() + " " + Runtime.getRuntime().maxMemory());
      System.out.println(Report.class.desiredAssertionStatus() + " " + String.class.desiredAssertionStatus() + " " + (System.getSecurityManager() != null));
      System.out.println(Thread.getAllStackTraces().keySet().stream().map(t -> t + " " + t.isDaemon()).sorted().toList());
      System.out.println(Thread.activeCount() + " " + new Thread().getName() + " " + ManagementFactory.getThreadMXBean().getThreadCount());
      try {
        System.out.println(ByteBuffer.allocateDirect(3 << 20).capacity());
      } catch (OutOfMemoryError e) {
        System.out.println("no direct memory");
      }
      System.out.println(Arrays.asList(Package.getPackages()).contains(null) + " " + Class.forName(Report.class.getModule(), "Warmup"));
      Check.thrown(ClassNotFoundException.class, () -> Class.forName("Warmup"));
      new Lazy();
    }
  }

  public static class Seeds {
    public static void main(String[] args) {
      System.out.println(Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9) + " " + Math.random());
    }
  }

  static void sameEitherWay(String sharing, Map<String, String> environment, String... options) throws Exception {
    List<String> outputs = new ArrayList<>();
    for (String mode : List.of("-Xshare:off", sharing)) {
      List<String> arguments = new ArrayList<>(List.of(mode, "-Djava.io.tmpdir=" + Path.of("elsewhere").toAbsolutePath()));
      arguments.addAll(List.of(options));
      arguments.addAll(List.of("-cp", Launch.CLASSES, "Snapshots$Report", "one", "two"));
      ProcessBuilder builder = Launch.builder(arguments.toArray(String[]::new));
      builder.directory(new File("elsewhere")).redirectInput(new File("input")).environment().putAll(environment);
      Launch run = Launch.of(builder);
      Check.contains(run.out() + run.err(), "initialised on first use");
      outputs.add(run.out());
    }
    Check.equal(outputs.get(0), outputs.get(1));
  }

  static void processIsItsOwn() throws Exception {
    Files.createDirectory(Path.of("elsewhere"));
    Files.writeString(Path.of("input"), "typed");
    sameEitherWay("-Xshare:on", Map.of("LC_ALL", "C", "TZ", "Asia/Tokyo", "PROBE", "1"));
    sameEitherWay("-Xshare:on", Map.of("LC_ALL", "C.UTF-8"), "-Xint", "-ea", "-Xmx48m", "-XX:ActiveProcessorCount=7", "-Dlate.providers=COMPAT");
    sameEitherWay("-Xshare:on", Map.of(), "-Duser.language=de", "-Duser.country=DE", "-Dfile.encoding=ISO-8859-1",
        "-XX:MaxDirectMemorySize=1m", "-Xgcpolicy:optthruput");
    for (String policy : List.of("semispace", "immix", "refcount")) {
      sameEitherWay("-Xshare:on", Map.of(), "-Xgcpolicy:" + policy, "-Xgc:stress=20000", "-Xcheck:gc:abort");
    }
    for (String option : List.of("-esa", "-Dline.separator=|", "-Djava.locale.providers=COMPAT", "--add-modules=java.se")) {
      sameEitherWay("-Xshare:auto", Map.of(), option);
      Launch.vm("-Xshare:on", option, "-version").fails(1, "the snapshot cannot be used");
    }
    Set<String> orders = new HashSet<>();
    Set<String> randoms = new HashSet<>();
    for (int i = 0; i < 12; i++) {
      String[] parts = Launch.vm("-Xshare:on", "-cp", Launch.CLASSES, "Snapshots$Seeds").out().split("] ");
      orders.add(parts[0]);
      randoms.add(parts[1]);
    }
    Check.that(orders.size() > 1 && randoms.size() == 12, "each run has its own seeds");
  }

  static Launch runCopy(String cache, String... arguments) throws Exception {
    ProcessBuilder builder = Launch.builder(arguments);
    builder.command().set(0, Path.of("vm").toAbsolutePath().toString());
    builder.environment().put("XDG_CACHE_HOME", cache);
    return Launch.of(builder);
  }

  static void doubtfulFilesAreRefused() throws Exception {
    String noCache = Path.of("input", "not a folder").toAbsolutePath().toString();
    Files.copy(Path.of(System.getProperty("test.vm")), Path.of("vm"));
    runCopy(noCache, "-Xshare:on", "-version").fails(1, "No such file");
    runCopy(noCache, "-Xshare:dump=input/absent").fails(1, "cannot write input/absent");
    runCopy(noCache, "-Xshare:dump=vm.snapshot").prints("");
    runCopy(noCache, "-Xshare:on", "-version").prints("");

    Path snapshot = Path.of("vm.snapshot");
    byte[] intact = Files.readAllBytes(snapshot);
    Files.setPosixFilePermissions(snapshot, PosixFilePermissions.fromString("rw-rw-rw-"));
    runCopy(noCache, "-Xshare:on", "-version").fails(1, "another user can write to it");
    Files.setPosixFilePermissions(snapshot, PosixFilePermissions.fromString("rw-r--r--"));
    Files.write(snapshot, Arrays.copyOf(intact, intact.length - 1));
    runCopy(noCache, "-Xshare:on", "-version").fails(1, "cut short");
    intact[new String(intact, 0, 200, "ISO-8859-1").indexOf("vitrine ") + 8] ^= 1;
    Files.write(snapshot, intact);
    runCopy(noCache, "-Xshare:on", "-version").fails(1, "another build");
    runCopy(noCache, "-version").prints("");

    // The first run boots cold and has a new snapshot made; the test's time limit bounds the wait for it.
    String cache = Path.of("cache").toAbsolutePath().toString();
    runCopy(cache, "-version").prints("");
    while (runCopy(cache, "-Xshare:on", "-version").status() != 0) Thread.sleep(100);

    Path folder = Path.of(cache, "vitrine");
    Check.equal("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)));
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    runCopy(cache, "-Xshare:on", "-version").fails(1, "vitrine: another user can write to it");
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    for (Path file : Files.list(folder).toList()) {
      Path target = Files.move(file, file.getFileName());
      if (Files.size(target) == 0) Files.writeString(target, "kept");
      Files.createSymbolicLink(file, target.toAbsolutePath());
    }
    runCopy(cache, "-Xshare:on", "-version").fails(1, "symbolic links");

    for (Path file : Files.list(folder).toList()) {
      Files.delete(file);
      if (file.toString().endsWith(".snapshot")) Files.createDirectory(file);
    }
    runCopy(cache, "-Xshare:on", "-version").fails(1, "making a new one failed:\nerror: cannot write " + folder);
    Launch.of(new ProcessBuilder("env", "-i", "./vm", "-Xshare:on", "-version")).fails(1, "there is no cache folder");
  }

  public static void main(String[] args) throws Exception {
    processIsItsOwn();
    doubtfulFilesAreRefused();
  }
}
