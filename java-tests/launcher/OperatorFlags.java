// modes: default
// unsanitized: it limits the address space, and counts resident pages
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The flags for failures, for the heap's size and for stack traces do what they say. */
public class OperatorFlags {
  public static class Job {
    public static void main(String[] args) throws Exception {
      switch (args[0]) {
        case "exhaust" -> {
          for (int i = 0; i < 2; i++) Check.thrown(OutOfMemoryError.class, () -> System.out.print(new long[1 << 28].length));
        }
        case "thread" -> System.out.print(Check.thrown(OutOfMemoryError.class, () -> {
          while (true) new Thread(() -> {}).start();
        }).getMessage());
        case "fill" -> System.out.print(Check.thrown(OutOfMemoryError.class, () -> {
          for (Object[] chain = null; ; ) chain = new Object[] {chain, new byte[1000]};
        }).getMessage());
        case "heap" -> System.out.print(Runtime.getRuntime().maxMemory() >> 20);
        case "resident" -> {
          String line = Files.readAllLines(Path.of("/proc/self/statm")).get(0);
          System.out.print(Long.parseLong(line.split(" ")[1]) * 4096 >= 100 << 20);
        }
        case "trace" -> ((Runnable) () -> System.out.print(new Error().getStackTrace().length)).run();
        case "box" -> System.out.print(Integer.valueOf(5000) == Integer.valueOf(5000));
        default -> throw new AssertionError(args[0]);
      }
    }
  }

  static void outOfMemory() throws Exception {
    Launch.job(Job.class, "exhaust", "-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpGzipLevel=9", "-XX:HeapDumpPath=full",
        "-XX:OnOutOfMemoryError=ls full.gz >> ran; test -d /proc/%p && echo 5%% >> ran").fails(0, "Executing /bin/sh");
    Check.equal("full.gz\n5%\n", Files.readString(Path.of("ran")));
    Check.equal(2, (int) Files.readAllBytes(Path.of("full.gz"))[8]);  // gzip's header says so of the best compression

    Launch crash = Launch.job(Job.class, "exhaust", "-Xmx16m", "-XX:+CrashOnOutOfMemoryError", "-XX:-CreateCoredumpOnCrash",
        "-XX:ErrorFile=crash.txt", "-XX:OnError=cp crash.txt copy.txt", "-XX:+DisplayVMOutputToStderr");
    crash.fails(134, "Aborting due to java.lang.OutOfMemoryError: Java heap space");
    Check.equal("", crash.out());
    Check.contains(Files.readString(Path.of("copy.txt")), "OperatorFlags$Job.main");

    Launch.job(Job.class, "thread", "-Xfail:thread=12+", "-XX:+ExitOnOutOfMemoryError", "-XX:+HeapDumpOnOutOfMemoryError",
        "-XX:HeapDumpPath=thread.hprof").fails(0, "unable to create native thread");
    Check.that(!Files.exists(Path.of("thread.hprof")), "a thread that cannot start causes no heap dump");
  }

  static void heapSizes() throws Exception {
    Launch.job(Job.class, "heap", "-XX:MaxRAM=200m").prints("100");
    Launch.job(Job.class, "heap", "-XX:MaxRAM=400m").prints("126");
    Launch fraction = Launch.job(Job.class, "heap", "-XX:MaxRAM=400m", "-XX:MaxRAMFraction=2");
    if (Check.RELEASE < 25) fraction.prints("200");
    else fraction.fails(1, "Java 25 has no option -XX:MaxRAMFraction");
    Launch.job(Job.class, "heap", "-XX:MaxRAM=400m", "-Xms300m").prints("300");
    Launch cut = Launch.job(Job.class, "heap", "-XX:MaxRAM=400g", "-XX:MaxRAMPercentage=50", "-XX:InitialRAMPercentage=50").prints("122880");
    Check.equal(1L, cut.err().lines().filter(line -> line.contains("is cut from 200 GiB to 120 GiB")).count());
    Check.equal("", Launch.job(Job.class, "heap", "-Xmx120g", "-Xmn4g", "-XX:-PrintWarnings").fails(0, "").err());
    Launch.job(Job.class, "heap", "-Xmx64m", "-XX:NewSize=16m", "-XX:MaxNewSize=8m", "-XX:ParallelGCThreads=300").fails(0, "is raised to");
    for (String limit : new String[] {"-v 1400000", "-d 400000"}) {
      ProcessBuilder limited = Launch.builder("-Xgcthreads2", "-cp", Launch.CLASSES, Job.class.getName(), "fill");
      limited.command().addAll(0, List.of("sh", "-c", "ulimit " + limit + "; exec \"$@\"", "sh"));
      Launch.of(limited).prints("Java heap space");
    }
    Launch.job(Job.class, "resident", "-Xms128m", "-XX:+AlwaysPreTouch").prints("true");
    Launch.job(Job.class, "resident", "-Xms128m").prints("false");
  }

  public static void main(String[] args) throws Exception {
    outOfMemory();
    heapSizes();
    Launch.job(Job.class, "trace").prints("2");
    Launch.job(Job.class, "trace", "-XX:+ShowHiddenFrames").prints("3");
    Launch.job(Job.class, "trace", "-XX:-StackTraceInThrowable").prints("0");
    Launch.job(Job.class, "box", "-XX:AutoBoxCacheMax=5k").prints("true");
  }
}
