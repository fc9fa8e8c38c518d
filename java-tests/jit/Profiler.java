// modes: default
// other-jdks: slow
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** -Xprof and -Xjit:perf-map. Workloads run for an amount of processor time, which gives them samples. */
public class Profiler {
  static volatile Object sink;

  // One chain of multiplications with no safepoint in it: seven tenths in one inlined method, three in the other.
  static long step(long x) {
    return (x * x * x * x * x * x * x * x * x) | 3;
  }

  static long seventy(long x) {
    for (int i = 0; i < 70; i++) x = step(x);
    return x;
  }

  static long thirty(long x) {
    for (int i = 0; i < 30; i++) x = step(x);
    return x;
  }

  static long split(long x) {
    for (int i = 0; i < 2000; i++) x = thirty(seventy(x));
    return x;
  }

  public static class Doomed implements LongUnaryOperator {
    public long applyAsLong(long x) {
      for (int i = 0; i < 1_000_000; i++) x = x * x + i;
      return x;
    }
  }

  static void runAndUnload() throws Exception {
    byte[] bytes = Files.readAllBytes(Path.of(Profiler.class.getResource("Profiler$Doomed.class").toURI()));
    Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
    sink = ((LongUnaryOperator) type.getConstructor().newInstance()).applyAsLong(3);
    sink = type = null;
    System.gc();
  }

  static int recurse(int depth) {
    return depth == 0 ? (int) split(depth) : recurse(depth - 1) + 1;
  }

  static void callNative() {
    for (int i = 0; i < 1_000; i++) sink = new java.io.File("/").exists();
  }

  static void work(String what, long millis) throws Exception {
    while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < millis * 1_000_000) {
      switch (what) {
        case "split" -> sink = split(split(5));
        case "unload" -> runAndUnload();
        case "deep" -> sink = recurse(1500);
        default -> callNative();
      }
    }
  }

  record Profile(String summary, List<String> stacks) {
    static Profile of(String what, int millis, String... options) throws Exception {
      List<String> arguments = new ArrayList<>(List.of(options));
      arguments.addAll(List.of("-Xprof:file=my stacks", "-cp", Launch.CLASSES, "Profiler", what, "" + millis));
      Launch launch = Launch.vm(arguments.toArray(String[]::new)).prints("");
      return new Profile(launch.err(), Files.readAllLines(Path.of("my stacks")));
    }

    int samples(String pattern) {
      return stacks.stream()
          .filter(line -> line.matches(pattern + " \\d+"))
          .mapToInt(line -> Integer.parseInt(line.substring(line.lastIndexOf(' ') + 1)))
          .sum();
    }

    void has(String pattern) {
      Check.that(samples(pattern) > 0, pattern + " is among " + stacks);
    }
  }

  // With this many samples, chance alone strays 5 points less than once in 50,000 runs.
  static void checkSplit() throws Exception {
    int seventy = 0;
    int thirty = 0;
    while (seventy + thirty < 1600) {
      Profile profile = Profile.of("split", 2400, "-Xjit:sync,verbose");
      String caller = "Profiler.main;Profiler.work;Profiler.split;";
      seventy += profile.samples(caller + "Profiler.seventy.*");
      thirty += profile.samples(caller + "Profiler.thirty.*");
      Check.that(2 * profile.samples(caller + ".*") > profile.samples(".*"), "they are most: " + profile.summary);
      Check.that(profile.summary.matches("(?s).* optimised Profiler.split\\(J\\)J \\(\\d+\\+[1-9].*"), "split inlines");
      Check.contains(profile.summary, "Profile: " + profile.samples(".*") + " samples");
      Check.contains(profile.summary, "%  optimised code");
      Check.contains(profile.summary, "%  Profiler.step(Profiler.java:17)");
    }
    Check.that(Math.abs(100.0 * seventy / (seventy + thirty) - 70) <= 5, seventy + " to " + thirty + " is 70 to 30");
  }

  static void checkPerfMap() throws Exception {
    Process process = Launch.builder("-Xjit:sync,perf-map", "-cp", Launch.CLASSES, "Profiler", "split", "200").start();
    Check.equal(0, process.waitFor());
    Path map = Path.of("/tmp/perf-" + process.pid() + ".map");
    List<String> lines = Files.readAllLines(map);
    Files.delete(map);
    for (String line : lines) Check.that(line.matches("\\p{XDigit}+ \\p{XDigit}+ (quick|optimised) .+"), line);
    Check.that(lines.stream().anyMatch(line -> line.endsWith(" optimised Profiler.split(J)J")), "split is named");
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      work(args[0], Long.parseLong(args[1]));
      return;
    }
    checkSplit();
    Profile interpreted = Profile.of("split", 400, "-Xint");
    interpreted.has("Profiler.main;Profiler.work;Profiler.split;Profiler.seventy;Profiler.step");
    Check.contains(interpreted.summary, "%  interpreter");
    Check.contains(interpreted.summary, "%  Profiler.step(Profiler.java:17)");
    Profile unloaded = Profile.of("unload", 800);
    unloaded.has(".*;Profiler.runAndUnload;Profiler\\$Doomed/.*\\.applyAsLong");
    unloaded.has(".*;java.lang.Runtime.gc;\\[collector\\]");
    Profile.of("native", 400).has(".*;Profiler.callNative;java.io.File.exists;.*;java.io.UnixFileSystem.getBooleanAttributes0");
    Profile.of("deep", 300).has("\\[more frames\\];Profiler.recurse;.*");
    checkPerfMap();
    Launch.vm("-Xprof:file=absent/stacks", "Profiler").fails(1, "cannot write 'absent/stacks'");
    Launch.vm("-Xprof:fast", "Profiler").fails(1, "file=");
  }
}
