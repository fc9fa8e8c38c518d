// The events that the VM writes. Each type that it offers must really appear.
// options: -Xmx32m -Dcolour=green -Dnothing=
// modes: default
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;

public class RecordedVmEvents {
  // The JDK numbers the types of the VM below this.
  static final int FIRST_JAVA_TYPE = 500;
  // These need a virtual thread, a failure, or luck.
  static final Set<String> RARE =
      Set.of("jdk.VirtualThreadPinned", "jdk.DataLoss", "jdk.CompilationFailure", "jdk.NativeMethodSample", "jdk.GCPhaseConcurrent");

  static class Lock {}

  static class Doomed {}

  static volatile Object sink;

  static void block() throws Exception {
    Lock lock = new Lock();
    Thread main = Thread.currentThread();
    Thread other = new Thread(() -> {
      synchronized (lock) {
        lock.notify();
      }
    }, "other");
    synchronized (lock) {
      other.start();
      while (other.getState() != Thread.State.BLOCKED || ManagementFactory.getThreadMXBean()
          .getThreadInfo(other.getId()).getLockOwnerId() != main.getId()) Thread.yield();
      lock.wait(60_000);
    }
    other.join();
    LockSupport.parkNanos(lock, 1234);
    Thread.sleep(1);
  }

  static void allocate() {
    long end = ManagementFactory.getThreadMXBean().getCurrentThreadUserTime() + 150_000_000;
    while (ManagementFactory.getThreadMXBean().getCurrentThreadUserTime() < end) {
      for (int i = 0; i < 100_000; i++) sink = new long[8];
    }
  }

  static void loadAndUnload() throws Exception {
    try (var file = Doomed.class.getResourceAsStream("RecordedVmEvents$Doomed.class")) {
      MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true);
    }
  }

  public static void main(String[] args) throws Exception {
    Set<String> offered = new TreeSet<>();
    Recording recording = new Recording();
    for (EventType type : FlightRecorder.getFlightRecorder().getEventTypes()) {
      if (type.getId() < FIRST_JAVA_TYPE) offered.add(type.getName());
    }
    offered.forEach(recording::enable);
    recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(4));
    recording.enable("jdk.ObjectAllocationSample").with("throttle", "100/s");
    recording.enable("jdk.JavaExceptionThrow").withStackTrace();
    recording.start();
    block();
    allocate();
    loadAndUnload();
    System.gc();
    sink = new IllegalStateException("made");
    recording.stop();
    Duration duration = Duration.between(recording.getStartTime(), recording.getStopTime());
    Recorded recorded = Recorded.by(recording);

    Check.that(offered.size() > 40 && !offered.contains("jdk.G1GarbageCollection"), "it offers " + offered);
    for (String type : offered) Check.that(RARE.contains(type) || !recorded.named(type).isEmpty(), "a " + type);

    String lock = Lock.class.getName().replace('.', '/');
    RecordedEvent start = recorded.with("jdk.ThreadStart", "thread.javaName", "other");
    Check.equal("main", start.getThread("parentThread").getJavaName());
    Check.that(start.getThread().getOSThreadId() > 0 && Recorded.methodsOf(start).contains("block"), "the start " + start);
    Check.equal("main", recorded.with("jdk.JavaMonitorEnter", "monitorClass.name", lock).getString("previousOwner.javaName"));
    RecordedEvent wait = recorded.with("jdk.JavaMonitorWait", "monitorClass.name", lock);
    Check.equal(List.of("other", Duration.ofMinutes(1), false),
        List.of(wait.getString("notifier.javaName"), wait.getDuration("timeout"), wait.getBoolean("timedOut")));
    Check.that(recorded.named("jdk.ThreadPark").stream().anyMatch(park -> park.getLong("timeout") == 1234
        && park.getClass("parkedClass").getName().equals(lock)), "the park");

    Check.that(recorded.named("jdk.ExecutionSample").stream().anyMatch(sample -> Recorded.methodsOf(sample)
        .equals(List.of("allocate", "main"))), "a sample in allocate");
    RecordedEvent allocation = recorded.with("jdk.ObjectAllocationSample", "objectClass.name", "[J");
    Check.equal("main", allocation.getThread().getJavaName());
    int allocations = recorded.named("jdk.ObjectAllocationSample").size();
    Check.that(allocations <= 25 + duration.toMillis() / 10, allocations + " samples in " + duration + " are throttled");

    RecordedEvent collection = recorded.with("jdk.GarbageCollection", "cause", "System.gc()");
    recorded.with("jdk.OldGarbageCollection", "gcId", collection.getInt("gcId"));
    RecordedEvent summary = recorded.with("jdk.GCHeapSummary", "gcId", collection.getInt("gcId"));
    Check.equal(32L << 20, summary.getLong("heapSpace.reservedSize"));
    Check.equal("Before GC", summary.getString("when"));

    Check.that(Recorded.methodsOf(recorded.with("jdk.JavaExceptionThrow", "message", "made")).contains("main"), "a throw");
    Check.equal("green", recorded.with("jdk.InitialSystemProperty", "key", "colour").getString("value"));
    Check.equal("", recorded.with("jdk.InitialSystemProperty", "key", "nothing").getString("value"));
    Check.equal(32L << 20, recorded.with("jdk.UnsignedLongFlag", "name", "MaxHeapSize").getLong("value"));
    recorded.with("jdk.JVMInformation", "pid", ProcessHandle.current().pid());
  }
}
