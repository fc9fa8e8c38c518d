// modes: default
// unsanitized: the sanitizer needs terabytes of addresses, and must be the first library to load
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** The VM under `ulimit`, in a container that a preloaded library imitates, and under a seccomp filter. */
public class ProcessLimits {
  static final String PRELOAD = "export LD_PRELOAD=" + Neighbours.LIBRARY + " ";
  static final long MEMORY_LIMIT = 1L << 30;

  static native void keepToOneProcessor();
  static native int affinityReads();

  static int count;

  static void startIdleThreads(int threads) {
    for (int i = 0; i < threads; i++) {
      Thread idle = new Thread(LockSupport::park);
      idle.setDaemon(true);
      idle.start();
    }
  }

  /** However many threads ask at once, the refusal leaves memory for other uses. */
  static void goOnAfterRefusal() throws Exception {
    CountDownLatch ready = new CountDownLatch(4);
    Runnable exhaust = () -> {
      ready.countDown();
      while (ready.getCount() > 0) Thread.yield();
      Check.thrown(OutOfMemoryError.class, () -> startIdleThreads(10_000));
    };
    List<Thread> others = List.of(new Thread(exhaust), new Thread(exhaust), new Thread(exhaust));
    others.forEach(Thread::start);
    exhaust.run();
    for (Thread other : others) other.join();
    System.out.print(ByteBuffer.allocateDirect(6 << 20).capacity() >> 20);
  }

  static void contendAndCollect() throws Exception {
    Runnable work = () -> {
      for (int i = 0; i < 20_000; i++) {
        synchronized (ProcessLimits.class) {
          if (++count % 100 == 0) Thread.yield();
        }
        if (i % 10_000 == 0) System.gc();
      }
    };
    Thread other = new Thread(work);
    other.start();
    work.run();
    other.join();
    System.out.print(count);
  }

  static void describeContainer() throws Exception {
    Runtime runtime = Runtime.getRuntime();
    long memory = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
    System.out.print((memory == MEMORY_LIMIT) + " " + (runtime.maxMemory() <= MEMORY_LIMIT / 4) + " " + runtime.availableProcessors());
  }

  static void askForProcessorsOften() {
    System.load(Neighbours.LIBRARY);
    for (int i = 0; i < 100_000; i++) Runtime.getRuntime().availableProcessors();
    Check.that(affinityReads() > 0 && affinityReads() < 50_000, "most answers need no system call");
    keepToOneProcessor();
    while (Runtime.getRuntime().availableProcessors() != 1) Thread.yield();
  }

  static void runJob(String job) throws Exception {
    Runtime runtime = Runtime.getRuntime();
    switch (job) {
      case "files" -> System.out.print(Files.readString(Path.of("/proc/self/limits")).replaceAll("(?s).*open files +(\\d+).*", "$1"));
      case "threads" -> startIdleThreads(100);
      case "refusal" -> goOnAfterRefusal();
      case "contend" -> contendAndCollect();
      case "container" -> describeContainer();
      case "ask" -> askForProcessorsOften();
      case "lift" -> {
        Files.writeString(Path.of("groups/pod/cpu.max"), "max 100000\n");
        while (runtime.availableProcessors() == 1) Thread.yield();
      }
      default -> throw new AssertionError(job);
    }
  }

  static Launch child(String setUp, String words) throws Exception {
    List<String> command = new ArrayList<>(List.of("-cp", Launch.CLASSES, "ProcessLimits"));
    for (String word : words.split(" ")) command.add(word.startsWith("-") ? 0 : command.size(), word);
    ProcessBuilder builder = Launch.builder(command.toArray(String[]::new));
    builder.command().addAll(0, List.of("sh", "-c", setUp + " && exec \"$@\"", "sh"));
    return Launch.of(builder);
  }

  static void checkContainer() throws Exception {
    Path own = Files.createDirectories(Path.of("groups/pod/app"));
    Files.writeString(own.resolve("memory.max"), MEMORY_LIMIT + "\n");
    Files.writeString(own.resolveSibling("cpu.max"), "50000 100000\n");
    Files.writeString(Path.of("groups/cgroup.controllers"), "cpuset cpu io memory pids\n");
    Files.writeString(Path.of("cgroup"), "0::/pod/app\n");
    Files.writeString(Path.of("cgroups"), "cpuset 0 1 1\ncpu 0 1 1\ncpuacct 0 1 1\nblkio 0 1 1\nmemory 0 1 1\npids 0 1 1\n");
    Files.writeString(Path.of("mountinfo"), "30 20 0:26 / " + Path.of("groups").toAbsolutePath() + " rw - cgroup2 none rw\n");
    String setUp = PRELOAD + "IMITATED_PROC=1";
    Check.that(child(setUp, "-XX:-UseContainerSupport container").out().startsWith("false "), "the container is ignored");
    child(setUp, "-XX:ActiveProcessorCount=3 container").prints("true true 3");
    boolean hasSeveral = Runtime.getRuntime().availableProcessors() > 1;
    Launch run = child(setUp, "-XshowSettings:system container" + (hasSeveral ? " lift" : "")).prints("true true 1");
    Check.contains(run.err(), "Effective CPU Count: 1");
    Check.contains(run.err(), "Memory Limit: 1.00G");
  }

  static Launch underStrictOvercommit(int freeKilobytes) throws Exception {
    Files.writeString(Path.of("overcommit_memory"), "2\n");
    Files.writeString(Path.of("meminfo"), "CommitLimit:     4000000 kB\nCommitted_AS:    " + (4_000_000 - freeKilobytes) + " kB\n");
    return child(PRELOAD + "IMITATED_COMMITS=1", "threads");
  }

  public static void main(String[] args) throws Exception {
    for (String job : args) runJob(job);
    if (args.length > 0) return;
    String files = "ulimit -Sn 100 && ulimit -Hn 200";
    child(files, "files").prints("200");
    child(files, "-XX:-MaxFDLimit files").prints("100");
    child("ulimit -d 700000", "-Xgcthreads2 threads").prints("");
    child("ulimit -v 2000000", "-Xgcthreads2 threads contend").prints("40000");
    child("ulimit -d 200000", "threads").fails(1, "OutOfMemoryError: unable to create native thread");
    child("ulimit -d 200000", "refusal").prints("6");
    child("ulimit -v 2000000", "refusal").prints("6");
    child("ulimit -d 20000", "threads").fails(1, "(ulimit -d is 20000");
    child("ulimit -v 300000", "threads").fails(1, "ulimit -v is 300000");
    underStrictOvercommit(1_000_000).prints("");
    underStrictOvercommit(150_000).fails(1, "vm.overcommit_memory is 2");
    child(PRELOAD + "REFUSE_MEMBARRIER=1", "contend ask").prints("40000");
    checkContainer();

    System.load(Neighbours.LIBRARY);
    keepToOneProcessor();
    Check.equal(1, Runtime.getRuntime().availableProcessors());
  }
}
