// Flight Recorder gives a virtual thread's events to that thread, and not to its carrier.
// since: 21
// modes: default
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;

public class RecordedVirtualThreads {
  @Name("Step")
  static class Step extends Event {
    String name = Thread.currentThread().getName();
  }

  static class Pinning {
    static {
      LockSupport.park();
    }
  }

  static volatile long sink;

  static void steps() {
    for (int i = 0; i < 20; i++) {
      new Step().commit();
      Thread.yield();
    }
  }

  static void spin() {
    new Pinning();
    for (int i = 0; i < 10_000_000; i++) sink += i;
  }

  /** A sample describes its thread from a copy of the name, and that must not spoil the name in later events. */
  static void namesSurviveSampling(String name) throws Exception {
    Recording recording = new Recording();
    recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
    recording.start();
    Thread.ofVirtual().name(name).start(() -> {
      for (int i = 0; i < 10_000_000; i++) sink += i;
      System.gc();  // turns the samples into events
      new Step().commit();
    }).join();
    Recorded recorded = Recorded.by(recording);
    recorded.with("Step", "eventThread.javaName", name);
    recorded.with("jdk.ExecutionSample", "sampledThread.javaName", name.substring(0, Math.min(name.length(), 64)));
  }

  public static void main(String[] args) throws Exception {
    Recording recording = new Recording();
    recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
    recording.enable("jdk.VirtualThreadPinned").withoutThreshold();
    recording.start();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 50; i++) threads.add(Thread.ofVirtual().name("stepper " + i).start(RecordedVirtualThreads::steps));
    for (Thread thread : threads) thread.join();
    Thread spinner = Thread.ofVirtual().name("spinner").start(RecordedVirtualThreads::spin);
    while (!Arrays.toString(spinner.getStackTrace()).contains("Unsafe.park")) Thread.yield();
    LockSupport.unpark(spinner);
    spinner.join();
    Recorded recorded = Recorded.by(recording);

    Check.equal(1000, recorded.named("Step").size());
    for (RecordedEvent step : recorded.named("Step")) {
      Check.that(step.getThread().isVirtual(), "its thread is virtual");
      Check.equal(step.getString("name"), step.getThread().getJavaName());
      Check.that(!Recorded.methodsOf(step).contains("runWorker"), "it has no frame of the carrier: " + step);
    }
    RecordedEvent sample = recorded.with("jdk.ExecutionSample", "sampledThread.javaName", "spinner");
    Check.that(!Recorded.methodsOf(sample).contains("runWorker"), "it has no frame of the carrier: " + sample);
    recorded.with("jdk.VirtualThreadPinned", "eventThread.javaName", "spinner");
    namesSurviveSampling("caf\u00e9");
    namesSurviveSampling("\u7ebf\u7a0b".repeat(40));
  }
}
