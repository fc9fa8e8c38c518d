// since: 21
// modes: default
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;

/** The inspector, heap dumps and the profiler know virtual threads, mounted or not. */
public class VirtualThreadDumps {
  static final int CROWD = 500;

  static class OnlyOnStack {}

  static class Lock {}

  public static class Subject {
    static volatile boolean isSpinning;
    static volatile Object sink;

    static void await(Thread thread, Thread.State state) throws InterruptedException {
      while (thread.getState() != state) Thread.sleep(1);
    }

    static void rest(String label, long number, boolean isForever) {
      OnlyOnStack held = new OnlyOnStack();
      while (isForever) LockSupport.park();
      sink = List.of(label, number, held);
    }

    static void spin() {
      while (true) isSpinning = true;
    }

    static Thread cross(String name, Object first, Object second, Phaser both) {
      return Thread.ofVirtual().name(name).start(() -> {
        synchronized (first) {
          both.arriveAndAwaitAdvance();
          synchronized (second) { both.arrive(); }
        }
      });
    }

    public static void main(String[] args) throws Exception {
      Thread.ofVirtual().name("ended").start(() -> {}).join();
      for (int i = 0; i < CROWD; i++) await(Thread.startVirtualThread(() -> rest("", 0, true)), Thread.State.WAITING);
      // The crowd has made the method hot, so this thread's frame is compiled unless the VM only interprets.
      await(Thread.ofVirtual().name("rester").start(() -> rest("label of the rester", 0x123456789L, true)), Thread.State.WAITING);

      Lock one = new Lock(), other = new Lock(), condition = new Lock();
      Phaser both = new Phaser(2);
      for (Thread each : List.of(cross("left", one, other, both), cross("right", other, one, both)))
        await(each, Thread.State.BLOCKED);
      await(Thread.ofVirtual().name("waiter").start(() -> Check.thrown(InterruptedException.class, () -> {
        synchronized (condition) { while (true) condition.wait(); }
      })), Thread.State.WAITING);

      Thread.ofVirtual().name("spinner").start(Subject::spin);
      while (!isSpinning) Thread.sleep(1);
    }
  }

  public static class Worker {
    static volatile long sink;

    static long processorMillis() {
      return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
    }

    static void work() {
      for (int i = 0; i < 100_000; i++) sink += i;
    }

    public static void main(String[] args) throws Exception {
      Thread worker = Thread.startVirtualThread(() -> {
        while (!Thread.interrupted()) {
          work();
          Thread.yield();
        }
      });
      for (long end = processorMillis() + 400; processorMillis() < end; ) Thread.sleep(50);
      worker.interrupt();
      worker.join();
    }
  }

  static String find(String command, String pattern) throws Exception {
    String answer = Inspector.inspect(("core " + command).split(" "));
    Check.that(!answer.contains("corrupt"), "all is readable: " + answer);
    return Inspector.find(answer, pattern);
  }

  static void dump(String... options) throws Exception {
    Files.deleteIfExists(Path.of("core"));
    // On JDK 21, a thread that is blocked on a monitor keeps its carrier.
    ProcessBuilder builder = Launch.builder(options);
    builder.command().addAll(List.of("-Xdump:system:events=vmstop,file=core", "-Djdk.virtualThreadScheduler.parallelism=5",
        "-cp", Launch.CLASSES, Subject.class.getName()));
    Launch.of(builder).prints("");
  }

  static void threads() throws Exception {
    String all = find("vthreads", "(?s).*");
    Check.equal(CROWD + 5L, all.lines().count());
    Check.that(!all.contains("ended"), "a thread that has ended is left out");
    String id = Inspector.find(all, "virtual-thread #(\\d+)  id \\1 .* state Parked\n");
    find("vstack #" + id, "^virtual-thread #" + id + " .*\n(  at .*\n)+$");
    find("vthreads " + find("vthreads rester", "object (0x\\w+)"), "^virtual-thread rester .*\n$");

    String carrier = find("vthreads spinner", "state Running  carrier (\\S+)");
    find("threads", "thread " + carrier + " .* carries spinner\n");
    find("stack " + carrier, "\n  virtual-thread spinner\n.*Subject.spin(?s).*\n  carrier " + carrier + "\n.*ForkJoinWorkerThread.run");
    Check.that(!find("vstack spinner", "(?s).*Subject.spin.*").contains("ForkJoinWorkerThread"), "the carrier's frames are left out");
  }

  static void frames(String kind) throws Exception {
    find("vstack rester", "LockSupport.park.*\n.*Subject.rest.* line \\d+ .* kind " + kind + "\n(?s).*VirtualThread.run");
    find("vstackslots rester", "Subject.rest.*\n.*local 0 .* \"label of the rester\"\n.*local 1  value 0x123456789\n");
  }

  static void locks() throws Exception {
    String carrier = Check.RELEASE >= 25 ? "" : " on \\S+";
    find("deadlock", "thread left" + carrier + "  wants .*Lock  owner right" + carrier + "\n");
    find("deadlock", "thread right" + carrier + "  wants .*Lock  owner left" + carrier + "\n");
    find("monitors", "owner left" + carrier + "  entries 1\n  blocked right" + carrier + "\n");
    find("monitors", "owner none  entries 0\n  waiting waiter" + carrier + "\n");
  }

  static void heap() throws Exception {
    String held = find("vstackslots rester", "value (0x\\w+) VirtualThreadDumps.OnlyOnStack");
    find("rootpathfind " + held, "vmReferences");
    find("gccheck", "bad-references 0\n");
    Object heap = HeapDumps.open("heap.hprof");
    Check.equal(CROWD + 1, HeapDumps.instancesOf(heap, OnlyOnStack.class.getName()));
    Object type = HeapDumps.call("Heap", heap, "getJavaClassByName", OnlyOnStack.class.getName());
    Object first = ((List<?>) HeapDumps.call("JavaClass", type, "getInstances")).get(0);
    Check.contains(HeapDumps.frameHolding(heap, first), "Subject.rest(VirtualThreadDumps.java:");
  }

  static void profile() throws Exception {
    Launch run = Launch.vm("-Xprof:file=stacks.txt", "-cp", Launch.CLASSES, Worker.class.getName());
    Check.equal(0, run.status());
    Inspector.find(Files.readString(Path.of("stacks.txt")), "ForkJoinWorkerThread.run;.*VirtualThread.run;.*Worker.work");
  }

  public static void main(String[] args) throws Exception {
    dump("-Xint", "-Xdump:heap:events=vmstop,file=heap.hprof");
    threads();
    frames("interpreted");
    locks();
    heap();
    dump("-Xjit:count=50,sync");
    frames("(compiled|inlined)");
    locks();
    profile();
  }
}
