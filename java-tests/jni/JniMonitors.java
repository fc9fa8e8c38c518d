// options: -Xmx512m
// modes: default
// other-jdks: slow
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.ref.WeakReference;
import java.util.Arrays;

/** Locks that JNI takes: they end with their thread, and a dump lists them however many they are. */
public class JniMonitors {
  static native void enter(Object lock);

  static native void exit(Object lock);

  static void inNewThread(Runnable action) throws InterruptedException {
    boolean[] isDone = {false};
    Thread thread = new Thread(() -> {
      action.run();
      isDone[0] = true;
    });
    thread.start();
    thread.join();
    Check.that(isDone[0], "the thread finished");
  }

  static void locksEndWithTheirThread() throws InterruptedException {
    Object lock = new Object();
    for (int entries : new int[] {1, 2, 300}) {
      inNewThread(() -> {
        for (int i = 0; i < entries; i++) enter(lock);
      });
      synchronized (lock) { lock.notify(); }
      for (int i = 0; i < 20; i++) inNewThread(() -> Check.that(!Thread.holdsLock(lock), "a new thread holds no lock"));
    }
  }

  static void aWaiterGetsTheLockOfAThreadThatEnds() throws InterruptedException {
    Object lock = new Object();
    Thread waiter = new Thread(() -> { synchronized (lock) {} });
    inNewThread(() -> {
      enter(lock);
      waiter.start();
      while (waiter.getState() != Thread.State.BLOCKED) Thread.yield();
    });
    waiter.join();
  }

  /** So many entries put each lock in the table of monitors. */
  static void manyInflatedLocks() {
    Object[] locks = new Object[3000];
    Arrays.setAll(locks, i -> new Object());
    for (Object lock : locks) {
      for (int i = 0; i < 260; i++) enter(lock);
    }
    System.gc();
    for (Object lock : locks) {
      for (int i = 0; i < 260; i++) exit(lock);
      Check.that(!Thread.holdsLock(lock), "each entry has been left");
    }
  }

  static void moreLocksThanAThreadHasHandles() {
    Object[] locks = new Object[(1 << 20) + 1];
    Arrays.setAll(locks, i -> new Object());
    for (Object lock : locks) enter(lock);
    long[] self = {Thread.currentThread().getId()};
    MonitorInfo[] held = ManagementFactory.getThreadMXBean().getThreadInfo(self, true, false)[0].getLockedMonitors();
    Check.equal(locks.length, held.length);
    Check.equal(-1, held[0].getLockedStackDepth());
  }

  static void aLockKeepsNothingAlive() throws InterruptedException {
    inNewThread(() -> {
      Object lock = new Object();
      WeakReference<Object> weak = new WeakReference<>(lock);
      enter(lock);
      lock = null;
      System.gc();
      Check.equal(null, weak.get());
    });
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("jni_tests");
    locksEndWithTheirThread();
    aWaiterGetsTheLockOfAThreadThatEnds();
    aLockKeepsNothingAlive();
    manyInflatedLocks();
    moreLocksThanAThreadHasHandles();
  }
}
