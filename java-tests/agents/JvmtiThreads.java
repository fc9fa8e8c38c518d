// options: -Xmx64m
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** JVMTI's functions and events for platform threads: suspension, monitors, raw monitors and an agent's own threads. */
public class JvmtiThreads {
  static volatile boolean isDone;
  static volatile long laps;
  static volatile Object sink;

  static Thread start(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void allocateUntilDone() {
    while (!isDone) {
      sink = new long[500];
      ++laps;
    }
  }

  static void suspendedThreadsStandStill() throws Exception {
    Thread busy = start(JvmtiThreads::allocateUntilDone);
    for (int round = 0; round < 30; ++round) {
      long before = laps;
      Jvmti.await(() -> laps > before);
      Check.equal(0, Jvmti.suspend(busy));
      long stoppedAt = laps;
      Check.equal(Jvmti.ALIVE | Jvmti.RUNNABLE | Jvmti.SUSPENDED, Jvmti.state(busy));
      Check.contains(Jvmti.stack(busy), "allocateUntilDone run ");
      Thread.sleep(1);
      Check.equal(stoppedAt, laps);
      Check.equal(0, Jvmti.resume(busy));
    }
    Thread unstarted = new Thread();
    Thread[] list = {busy, unstarted, busy, null};
    Check.equal("[0, 15, 14, 10]", Arrays.toString(Jvmti.suspendEach(list, true)));
    Check.equal("[0, 15, 13, 10]", Arrays.toString(Jvmti.suspendEach(list, false)));
    isDone = true;
    busy.join();
    Check.equal(List.of(0, Jvmti.TERMINATED), List.of(Jvmti.state(unstarted), Jvmti.state(busy)));

    Thread self = start(() -> Jvmti.suspend(null));
    Jvmti.awaitState(self, Jvmti.SUSPENDED);
    Check.equal(Jvmti.ALIVE | Jvmti.RUNNABLE | Jvmti.SUSPENDED, Jvmti.state(self));
    Check.that(Jvmti.stack(self).startsWith("suspend "), "it blocks in the call");
    Jvmti.resume(self);
    self.join();
  }

  static void holdAndEnter(Object held, Object wanted) {
    synchronized (held) {
      synchronized (wanted) {
        sink = wanted;
      }
    }
  }

  static void suspendedThreadTakesNoMonitor() throws Exception {
    Object held = new Object(), wanted = new Object();
    Thread first, second;
    synchronized (wanted) {
      first = start(() -> holdAndEnter(held, wanted));
      Jvmti.await(() -> Jvmti.contendedMonitor(first) == wanted);
      second = start(() -> holdAndEnter(new Object(), wanted));
      Jvmti.awaitState(second, Jvmti.BLOCKED);
      Check.equal(List.of(held, "holdAndEnter"), List.of(Jvmti.ownedMonitors(first)));
      synchronized (wanted) {
        Check.equal(List.of(Thread.currentThread(), "2 0"), List.of(Jvmti.monitorUsage(wanted)));
      }
      Jvmti.suspend(first);
    }
    second.join();
    Check.equal(null, Jvmti.monitorUsage(wanted)[0]);
    Check.equal("75", Jvmti.eventsOf(first, wanted));
    Jvmti.suspendsAt = wanted;
    Jvmti.resume(first);
    Jvmti.await(() -> Jvmti.eventsOf(first, wanted).equals("75 76"));
    Jvmti.awaitState(first, Jvmti.SUSPENDED);
    Check.that(List.of(Jvmti.ownedMonitors(first)).contains(wanted), "a thread owns the monitor that it is told of");
    Jvmti.suspendsAt = new Object();
    Jvmti.resume(first);
    first.join();
    Check.equal("75 76", Jvmti.eventsOf(first, wanted));
  }

  static void waitsAreReported() throws Exception {
    Object lock = new Object();
    Thread main = Thread.currentThread();
    synchronized (lock) {
      lock.wait(2);
    }
    Check.equal("", Jvmti.eventsOf(main, lock));
    Jvmti.enable(Jvmti.MONITOR_WAIT, main, true);
    Jvmti.enable(Jvmti.MONITOR_WAITED, null, true);
    synchronized (lock) {
      lock.wait(2);
    }
    Check.equal("73:2 74:1", Jvmti.eventsOf(main, lock));
    Thread other = start(() -> {
      synchronized (lock) {
        Check.thrown(InterruptedException.class, lock::wait);
      }
    });
    Jvmti.await(() -> Jvmti.monitorUsage(lock)[1].equals("0 1"));
    synchronized (lock) {
      Check.equal(0, Jvmti.interrupt(other));
      Jvmti.await(() -> !Jvmti.eventsOf(other, lock).isEmpty()); // before it has the lock again
    }
    other.join();
    Check.equal("74", Jvmti.eventsOf(other, lock));
    Check.equal(Jvmti.NOT_ALIVE, Jvmti.enable(Jvmti.MONITOR_WAIT, other, true));
  }

  static void endOfWaitHoldsUpNobody() throws Exception {
    Object lock = new Object();
    Runnable task = () -> {
      synchronized (lock) {
        try {
          lock.wait();
        } catch (InterruptedException e) {
          throw new AssertionError(e);
        }
      }
    };
    List<Thread> waiters = List.of(start(task), start(task));
    Jvmti.await(() -> Jvmti.monitorUsage(lock)[1].equals("0 2"));
    synchronized (lock) {
      Jvmti.suspendsAt = lock;
      lock.notifyAll();
    }
    for (Thread waiter : waiters) Jvmti.awaitState(waiter, Jvmti.SUSPENDED);
    Check.equal(null, Jvmti.monitorUsage(lock)[0]);
    Jvmti.suspendsAt = new Object();
    for (Thread waiter : waiters) Jvmti.resume(waiter);
    for (Thread waiter : waiters) waiter.join();
  }

  static void rawMonitors() throws Exception {
    int[] results = {-1, -1};
    Thread waiter = start(() -> {
      Jvmti.rawEnter();
      Jvmti.rawEnter();
      laps = -1;
      results[0] = Jvmti.rawWait(0);
      laps = -2;
      results[1] = Jvmti.rawWait(0);
      Jvmti.rawExit();
      Jvmti.rawExit();
    });
    Jvmti.await(() -> laps == -1);
    Jvmti.rawEnter();
    Jvmti.suspend(waiter);
    Jvmti.rawNotifyAll();
    Jvmti.rawExit();
    Thread.sleep(5);
    Jvmti.rawEnter(); // this would block for ever if the suspended thread had taken the monitor
    Check.equal(-1L, laps);
    Jvmti.resume(waiter);
    Jvmti.rawExit();
    Jvmti.await(() -> laps == -2);
    waiter.interrupt();
    waiter.join();
    Check.equal(List.of(0, Jvmti.INTERRUPT), List.of(results[0], results[1]));
  }

  static void stopEndsOneRawWait() throws Exception {
    long[] results = new long[2];
    Thread waiter = start(() -> Check.thrown(IllegalStateException.class, () -> {
      Jvmti.rawWaitTwice(results, 5);
      while (true) LockSupport.park();
    }));
    Jvmti.await(() -> results[0] == -1);
    Jvmti.rawEnter();
    Check.equal(0, Jvmti.stop(waiter, new IllegalStateException()));
    Jvmti.rawExit();
    waiter.join();
    Check.equal((long) Jvmti.INTERRUPT, results[0]);
    Check.that(results[1] >= 5_000_000, "the second wait takes its time");
  }

  static void stopsAndAgentThreads() throws Exception {
    Throwable sent = new IllegalStateException();
    Thread victim = start(() -> {
      try {
        while (true) LockSupport.park();
      } catch (IllegalStateException caught) {
        sink = caught;
      }
    });
    Jvmti.awaitState(victim, Jvmti.PARKED);
    Check.equal(List.of(0L, 7L), List.of(Jvmti.swapStorage(victim, 7), Jvmti.swapStorage(victim, 8)));
    Check.equal(0L, Jvmti.swapStorage(null, 9));
    Check.equal(0, Jvmti.stop(victim, sent));
    victim.join();
    Check.that(sink == sent, "the thread gets the very exception");

    Jvmti.enable(Jvmti.THREAD_START, null, true);
    Jvmti.enable(Jvmti.THREAD_END, null, true);
    Thread agents = new Thread(() -> sink = "its own run method");
    Runnable task = () -> sink = List.of(Thread.currentThread(), Thread.getAllStackTraces().containsKey(agents));
    ThreadMXBean bean = ManagementFactory.getThreadMXBean();
    long startedBefore = bean.getTotalStartedThreadCount();
    Check.equal(0, Jvmti.runAgentThread(agents, task));
    agents.join();
    Check.equal(startedBefore, bean.getTotalStartedThreadCount());
    Check.equal(List.of(agents, false), sink);
    Check.that(agents.isDaemon() && agents.getPriority() == Thread.MAX_PRIORITY, "it is a daemon of that priority");
    Check.equal("52 53", Jvmti.eventsOf(agents, null));
  }

  static class Late {}

  static void classesAndExhaustion() throws Exception {
    Jvmti.enable(Jvmti.CLASS_LOAD, null, true);
    Jvmti.enable(Jvmti.CLASS_PREPARE, null, true);
    Class<?> late = Late.class;
    Check.equal("55", Jvmti.eventsOf(Thread.currentThread(), late));
    sink = new Late();
    Check.equal("55 56", Jvmti.eventsOf(Thread.currentThread(), late));
    Jvmti.enable(Jvmti.RESOURCE_EXHAUSTED, null, true);
    Check.thrown(OutOfMemoryError.class, () -> sink = new long[Integer.MAX_VALUE - 8]);
    Check.equal("80:3", Jvmti.eventsOf(null, null));
  }

  public static void main(String[] args) throws Exception {
    suspendedThreadsStandStill();
    Jvmti.enable(Jvmti.MONITOR_WAITED, null, true);
    endOfWaitHoldsUpNobody();
    Jvmti.enable(Jvmti.MONITOR_WAITED, null, false);
    Jvmti.enable(Jvmti.CONTENDED_ENTER, null, true);
    Jvmti.enable(Jvmti.CONTENDED_ENTERED, null, true);
    suspendedThreadTakesNoMonitor();
    waitsAreReported();
    rawMonitors();
    stopEndsOneRawWait();
    stopsAndAgentThreads();
    classesAndExhaustion();
  }
}
