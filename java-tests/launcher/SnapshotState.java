// modes: default
// timeout: 300
import java.io.File;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The classes that a snapshot holds initialised have the constants that a cold boot gives them, in a process that
 * differs from the one that made the snapshot. So have the properties, the streams and the threads.
 */
public class SnapshotState {
  /** These differ between any two runs. */
  static final Set<String> RANDOM = Set.of("SALT32L", "REVERSE");

  /** Prints the constants of the classes in a file: with "only", of just those that are already initialised. */
  public static class Constants {
    public static void main(String[] args) throws Throwable {
      // The options that would open the JDK's classes also force a cold boot.
      Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
      Field trusted = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
      MethodHandles.lookup();
      var lookup = (MethodHandles.Lookup) unsafe.getObject(unsafe.staticFieldBase(trusted), unsafe.staticFieldOffset(trusted));
      Class<?> internal = Class.forName("jdk.internal.misc.Unsafe");
      MethodHandle isUninitialized = lookup.findVirtual(internal, "shouldBeInitialized", MethodType.methodType(boolean.class, Class.class))
          .bindTo(lookup.findStaticGetter(internal, "theUnsafe", internal).invoke());
      MethodHandle allFields = lookup.findVirtual(Class.class, "getDeclaredFields0", MethodType.methodType(Field[].class, boolean.class));

      List<Class<?>> chosen = new ArrayList<>();
      for (String name : Files.readAllLines(Path.of(args[1]))) {
        Class<?> type = Class.forName(name, !args[0].equals("only"), null);
        if (!(boolean) isUninitialized.invoke(type)) chosen.add(type);
      }
      StringBuilder text = new StringBuilder();
      for (Class<?> type : chosen) {
        for (Field each : (Field[]) allFields.invoke(type, false)) {
          if (!Modifier.isStatic(each.getModifiers()) || !Modifier.isFinal(each.getModifiers()) || RANDOM.contains(each.getName())) continue;
          Object value = lookup.unreflectGetter(each).invoke();
          if (value instanceof String[] words) value = String.join(",", words);
          if (value == null || each.getType().isPrimitive() || value instanceof String || value instanceof Charset
              || value instanceof Locale || value instanceof File) {
            text.append(type.getName() + " " + each.getName() + " " + String.valueOf(value).replaceAll("[^ -~]", "?") + "\n");
          }
        }
      }
      System.out.print(text);
    }
  }

  public static class Process {
    public static void main(String[] args) throws Exception {
      System.out.println(new TreeMap<>(System.getProperties()));
      System.out.println(Charset.defaultCharset() + " \u00e9 " + Locale.getDefault() + " " + Locale.getDefault(Locale.Category.FORMAT));
      System.err.println(new File("x").getAbsolutePath());
      Map<Long, String> threads = new TreeMap<>();
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        threads.put(thread.getId(), thread.getName() + " " + thread.getThreadGroup().getName() + " " + thread.getPriority());
      }
      // On 17 the Common-Cleaner starts at its first use, so it may swap ids with the Signal Dispatcher.
      System.out.println(threads.keySet() + " " + new TreeSet<>(threads.values()));
      System.out.println(Thread.currentThread().getState() + " " + new Thread().getId() + " " + new Thread().getName());
    }
  }

  static Launch run(String sharing, List<String> options, String... program) throws Exception {
    List<String> arguments = new ArrayList<>(List.of(sharing, "-cp", Launch.CLASSES));
    arguments.addAll(options);
    arguments.addAll(List.of(program));
    Launch launch = Launch.vm(Map.of("LC_ALL", "C.UTF-8", "TZ", "Asia/Tokyo"), arguments.toArray(String[]::new));
    Check.that(launch.status() == 0, arguments + " succeeds: " + launch);
    return launch;
  }

  static void checkProcess(List<String> options) throws Exception {
    Check.equal(run("-Xshare:off", options, "SnapshotState$Process"), run("-Xshare:on", options, "SnapshotState$Process"));
  }

  static void checkConstants(List<String> options) throws Exception {
    Path base = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
    try (Stream<Path> files = Files.walk(base)) {
      Files.write(Path.of("all"), files.map(file -> base.relativize(file).toString()).filter(name -> name.endsWith(".class") && name.contains("/"))
          .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.')).toList());
    }
    Set<String> resumed = new TreeSet<>(run("-Xshare:on", options, "SnapshotState$Constants", "only", "all").out().lines().toList());
    Check.that(resumed.size() > 1000, "there are constants to compare");
    Files.write(Path.of("initialised"), resumed.stream().map(line -> line.split(" ")[0]).distinct().toList());
    Set<String> cold = new TreeSet<>(run("-Xshare:off", options, "SnapshotState$Constants", "every", "initialised").out().lines().toList());
    Set<String> onlyCold = new TreeSet<>(cold);
    onlyCold.removeAll(resumed);
    resumed.removeAll(cold);
    Check.equal(onlyCold, resumed);
  }

  public static void main(String[] args) throws Exception {
    List<String> unusual = List.of("--enable-preview", "-XX:ActiveProcessorCount=7", "-Xmx200m", "-Duser.language=de", "-Duser.country=CH",
        "-Duser.home=/absent", "-Duser.name=nobody", "-Dfile.encoding=ISO-8859-1", "-Dstdout.encoding=UTF-8", "-Djava.io.tmpdir=absent",
        "-Djava.library.path=/absent", "-Djdk.virtualThreadScheduler.parallelism=3");
    checkProcess(List.of());
    checkProcess(unusual);
    checkProcess(List.of("-Dfile.encoding=KOI8-R", "-Dstdout.encoding=unknown", "-Dstderr.encoding=US-ASCII", "-Duser.language.format=fr"));
    checkConstants(unusual);
  }
}
