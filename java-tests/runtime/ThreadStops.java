// until: 17
import java.util.concurrent.locks.LockSupport;

/** Thread.stop and Thread.suspend: the interrupt status, and what they must not leave behind. */
@SuppressWarnings({"deprecation", "removal"})
public class ThreadStops {
  static volatile boolean isReady;
  static volatile boolean isDone;
  static volatile boolean hasSurvived;
  static volatile int deaths;

  static void spin() {
    isReady = true;
    while (!isDone) Thread.onSpinWait();
  }

  /** Stops a thread once it is in the given state, unless that is null. */
  static Boolean isInterruptedByStop(Thread.State state, Check.Action action) throws InterruptedException {
    Boolean[] isInterrupted = {null};
    isReady = state != Thread.State.RUNNABLE;
    Thread victim = new Thread(() -> {
      Check.thrown(ThreadDeath.class, action);
      isInterrupted[0] = Thread.interrupted();
    });
    victim.start();
    if (state != null) {
      while (!isReady || victim.getState() != state) Thread.yield();
      victim.stop();
    }
    victim.join();
    return isInterrupted[0];
  }

  /** A stop may land in a handler, so there are many, one inside another. */
  static void endure(int levels) {
    while (!isDone) {
      try {
        if (levels == 0) spin();
        else endure(levels - 1);
      } catch (ThreadDeath expected) {
        deaths++;
      }
    }
  }

  static void racingStopsThrowNothingElse() throws InterruptedException {
    isReady = false;
    Thread victim = new Thread(() -> {
      endure(2000);
      hasSurvived = true;
    });
    victim.start();
    while (!isReady) Thread.yield();
    Thread[] stoppers = new Thread[3];
    for (int i = 0; i < stoppers.length; i++) {
      (stoppers[i] = new Thread(() -> {
        for (int stops = 0; stops < 5000 && deaths < 1000; stops++) victim.stop();
      })).start();
    }
    for (Thread stopper : stoppers) stopper.join();
    while (deaths == 0 && victim.isAlive()) Thread.yield();
    isDone = true;
    victim.join();
    Check.that(hasSurvived, "the victim caught all that was thrown at it");
  }

  static void threadsStoppedAtOnceLeaveTheirGroup() throws InterruptedException {
    ThreadGroup group = new ThreadGroup("stopped");
    for (int i = 0; i < 20; i++) {
      Thread victim = new Thread(group, () -> { while (true) LockSupport.park(); });
      victim.start();
      victim.stop();
      victim.join();
    }
    Check.equal(0, group.activeCount());
  }

  static void aSuspendedThreadDoesNotHoldUpALocksQueue() throws InterruptedException {
    Object lock = new Object();
    Thread[] queue = new Thread[2];
    synchronized (lock) {
      for (int i = 0; i < queue.length; i++) {
        (queue[i] = new Thread(() -> { synchronized (lock) {} })).start();
        while (queue[i].getState() != Thread.State.BLOCKED) Thread.yield();
      }
      queue[0].suspend();
    }
    queue[1].join();
    Check.that(queue[0].isAlive(), "the first is still suspended");
    queue[0].resume();
  }

  static int entries;

  static synchronized void enterMethod() {
    entries++;
  }

  static void enterBlock() {
    synchronized (ThreadStops.class) { entries++; }
  }

  static void aStopDuringTheWaitForALockKeepsTheThreadOut(Runnable entry) throws InterruptedException {
    for (int i = 0; i < 5; i++) entry.run();
    entries = 0;
    Thread victim = new Thread(() -> Check.thrown(ThreadDeath.class, entry::run));
    synchronized (ThreadStops.class) {
      victim.start();
      while (victim.getState() != Thread.State.BLOCKED) Thread.yield();
      victim.stop();
    }
    victim.join();
    synchronized (ThreadStops.class) { Check.equal(0, entries); }
  }

  public static void main(String[] args) throws InterruptedException {
    Object lock = new Object();
    Check.equal(true, isInterruptedByStop(Thread.State.RUNNABLE, ThreadStops::spin));
    Check.equal(true, isInterruptedByStop(Thread.State.WAITING, () -> { while (true) LockSupport.park(); }));
    Check.equal(false, isInterruptedByStop(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE)));
    Check.equal(false, isInterruptedByStop(Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } }));
    Check.equal(false, isInterruptedByStop(null, () -> Thread.currentThread().stop()));
    aStopDuringTheWaitForALockKeepsTheThreadOut(ThreadStops::enterMethod);
    aStopDuringTheWaitForALockKeepsTheThreadOut(ThreadStops::enterBlock);
    racingStopsThrowNothingElse();
    threadsStoppedAtOnceLeaveTheirGroup();
    aSuspendedThreadDoesNotHoldUpALocksQueue();
  }
}
