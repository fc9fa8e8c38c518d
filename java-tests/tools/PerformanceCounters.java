// modes: default
import com.sun.tools.attach.VirtualMachine;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;

/** The file that jps and jstat read. */
public class PerformanceCounters {
  static final Path FOLDER = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"));

  public static class Collector {
    public static void main(String[] args) throws Exception {
      new JarFile(System.getProperty("java.home") + "/lib/jrt-fs.jar").close();
      new URLClassLoader(new URL[] {Path.of(Launch.CLASSES).toUri().toURL()}, null).loadClass("Check");
      System.gc();
      System.gc();
      Served.main(args);
    }
  }

  static String outputOf(Launch run) {
    Check.that(run.status() == 0 && run.err().isEmpty(), "the tool finds each counter: " + run);
    return run.out();
  }

  static Map<String, String> columns(String table) {
    List<String[]> rows = table.lines().map(line -> line.strip().split(" +")).toList();
    Map<String, String> byName = new HashMap<>();
    for (int i = 0; i < rows.get(0).length; i++) byName.put(rows.get(0)[i], rows.get(1)[i]);
    return byName;
  }

  static void isSeenByTools() throws Exception {
    Path file;
    try (Served vm = new Served(Collector.class, "-Xmx64m", "-XX:PerfDataSamplingInterval=5")) {
      file = FOLDER.resolve(vm.pid());
      Check.equal("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
      Check.equal(List.of(Collector.class.getName()),
          VirtualMachine.list().stream().filter(each -> each.id().equals(vm.pid())).map(each -> each.displayName()).toList());

      // One tool runs on the JDK's own VM, and the other on this one.
      String jstat = System.getProperty("java.home") + "/bin/jstat";
      Map<String, String> gc = columns(outputOf(Launch.of(new ProcessBuilder(jstat, "-J-Duser.language=en", "-gc", vm.pid()))));
      Check.equal("2", gc.get("FGC"));
      Check.that(Double.parseDouble(gc.get("OU")) > 0 && !gc.containsValue("-"), "every column has a number: " + gc);
      String all = outputOf(Launch.vm("-m", "jdk.jcmd/sun.tools.jcmd.JCmd", vm.pid(), "PerfCounter.print"));
      for (String line : List.of("sun.gc.lastCause=\"System.gc()\"", "sun.gc.generation.1.maxCapacity=67108864",
          "java.rt.vmArgs=\"-Xmx64m", "sun.perfdata.overflow=0")) {
        Check.contains(all, line);
      }
      Inspector.find(all, "(?s)sun.cls.time=[1-9].*sun.cls.unloadedBytes=[1-9]");
      Check.contains(all, "sun.zip.zipFiles=1"); // one of the JDK's own
    }
    Check.that(!Files.exists(file), "the file is removed at exit");
  }

  static void obeysOptions() throws Exception {
    for (String option : List.of("-XX:-UsePerfData", "-XX:+PerfDisableSharedMem")) {
      try (Served vm = new Served(Served.class, option)) {
        Check.that(!Files.exists(FOLDER.resolve(vm.pid())), "there is no file with " + option);
      }
    }
  }

  static void removesStaleFiles() throws Exception {
    try (Served alive = new Served(Served.class)) {
      Served killed = new Served(Served.class);
      killed.process.destroyForcibly().waitFor();
      new Served(Served.class).close();
      Check.that(!Files.exists(FOLDER.resolve(killed.pid())), "the next VM removes a dead one's file");
      Check.that(Files.exists(FOLDER.resolve(alive.pid())), "it leaves a live one's");
    }
  }

  /** The shell plants a link under the id that the VM will have. */
  static void followsNoLink() throws Exception {
    Path victim = Files.writeString(Path.of("victim"), "kept").toAbsolutePath();
    List<String> command = new ArrayList<>(List.of("sh", "-c", "ln -s \"$1\" \"$0/$$\"; shift; exec \"$@\"", FOLDER.toString(), victim.toString()));
    command.addAll(Launch.builder("-cp", Launch.CLASSES, "Served").command());
    Process process = new ProcessBuilder(command).start();
    Check.equal("ready", process.inputReader().readLine());
    Check.that(Files.isRegularFile(FOLDER.resolve(Long.toString(process.pid())), LinkOption.NOFOLLOW_LINKS), "the link is replaced");
    process.getOutputStream().close();
    Check.equal(0, process.waitFor());
    Check.equal("kept", Files.readString(victim));
  }

  public static void main(String[] args) throws Exception {
    isSeenByTools();
    obeysOptions();
    removesStaleFiles();
    followsNoLink();
  }
}
