// since: 21
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** JVMTI on virtual threads, for an agent that arrives when their code is already hot. */
public class JvmtiVirtualThreads {
  static class Counter implements Runnable {
    volatile long laps;
    volatile boolean isDone;
    final Thread thread = Thread.ofVirtual().unstarted(this);

    Counter() {
      thread.start();
    }

    @Override
    public void run() {
      while (!isDone) {
        ++laps;
        Thread.yield();
      }
    }

    void awaitProgress(int amount) throws InterruptedException {
      long before = laps;
      while (laps < before + amount) Thread.sleep(1);
    }

    void checkStill() throws InterruptedException {
      long before = laps;
      Check.that((Jvmti.state(thread) & Jvmti.SUSPENDED) != 0, "it is suspended");
      Thread.sleep(1);
      Check.equal(before, laps);
    }
  }

  static void suspension() throws Exception {
    Counter counter = new Counter();
    counter.awaitProgress(20_000);
    for (int round = 0; round < 30; ++round) {
      Check.equal(0, Jvmti.suspend(counter.thread));
      counter.checkStill();
      Check.contains(Jvmti.stack(counter.thread), "run runWith run ");
      Check.equal(0, Jvmti.resume(counter.thread));
      counter.awaitProgress(1);
    }
    Check.equal(Jvmti.INVALID_THREAD, Jvmti.suspendAllVirtual(Thread.currentThread(), true));
    Check.equal(0, Jvmti.suspendAllVirtual(null, true));
    Counter later = new Counter();
    counter.checkStill();
    later.checkStill();
    Check.equal(0, Jvmti.suspendAllVirtual(later.thread, false));
    Check.equal(Jvmti.NOT_SUSPENDED, Jvmti.resume(counter.thread));
    Check.equal(0L, later.laps);
    Check.equal(0, Jvmti.resume(later.thread));
    for (Counter each : List.of(counter, later)) {
      each.awaitProgress(1);
      each.isDone = true;
      each.thread.join();
    }
  }

  static void parkThenLock(Object held, Object wanted) {
    LockSupport.park();
    synchronized (held) {
      synchronized (wanted) {
        try {
          wanted.wait(2);
        } catch (InterruptedException e) {
          throw new AssertionError(e);
        }
      }
    }
  }

  static void eventsAndMonitors() throws Exception {
    for (int event : new int[] {Jvmti.VIRTUAL_START, Jvmti.VIRTUAL_END, Jvmti.THREAD_START}) Jvmti.enable(event, null, true);
    Object held = new Object(), wanted = new Object();
    Thread thread = Thread.startVirtualThread(() -> parkThenLock(held, wanted));
    Jvmti.awaitState(thread, Jvmti.PARKED);
    Check.that(Jvmti.stack(thread).startsWith("yieldContinuation park "), "the frames that yield are hidden: " + Jvmti.stack(thread));
    Check.equal(List.of(0L, 5L), List.of(Jvmti.swapStorage(thread, 5), Jvmti.swapStorage(thread, 6)));
    for (int event = Jvmti.MONITOR_WAIT; event <= Jvmti.CONTENDED_ENTERED; ++event) Jvmti.enable(event, thread, true);
    synchronized (wanted) {
      LockSupport.unpark(thread);
      Jvmti.await(() -> Jvmti.contendedMonitor(thread) == wanted);
      Jvmti.awaitState(thread, Jvmti.BLOCKED);
      Check.equal(List.of(held, "parkThenLock"), List.of(Jvmti.ownedMonitors(thread)));
      Jvmti.suspend(thread);
    }
    Thread.sleep(5);
    synchronized (wanted) { // the suspended thread has not taken it
      Check.equal("75", Jvmti.eventsOf(thread, wanted));
    }
    Jvmti.resume(thread);
    thread.join();
    Check.equal("75 76 73:2 74:1", Jvmti.eventsOf(thread, wanted));
    Check.equal("87 88", Jvmti.eventsOf(thread, null));
    Check.equal(Jvmti.TERMINATED, Jvmti.state(thread));
  }

  static void rawMonitorPins() throws Exception {
    int[] failures = {0};
    Runnable task = () -> {
      Jvmti.rawEnter();
      int before = failures[0]++;
      Thread.yield();
      if (--failures[0] != before || Jvmti.rawExit() != 0) failures[0] = 100;
    };
    Thread[] threads = new Thread[20];
    for (int i = 0; i < threads.length; ++i) threads[i] = Thread.startVirtualThread(task);
    for (Thread thread : threads) thread.join();
    Check.equal(0, failures[0]);
  }

  public static void main(String[] args) throws Exception {
    suspension();
    eventsAndMonitors();
    rawMonitorPins();
  }
}
