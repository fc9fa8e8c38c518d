/** A lock that is entered more often than its header can count is released at the last exit, and not before. */
public class DeepLocking {
  static final Object LOCK = new Object();
  static boolean hasRivalRun;

  static void nest(int depth, Runnable innermost) {
    synchronized (LOCK) {
      if (depth > 1) nest(depth - 1, innermost);
      else innermost.run();
      Check.that(Thread.holdsLock(LOCK), "the lock is held on the way out");
    }
  }

  /** The rival goes deep itself while this thread's count is set aside. */
  static void waitForRival() {
    hasRivalRun = false;
    new Thread(() -> nest(700, () -> {
      hasRivalRun = true;
      LOCK.notifyAll();
    })).start();
    try {
      while (!hasRivalRun) LOCK.wait();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  public static void main(String[] args) {
    for (int depth = 1; depth < 700; depth++) {
      nest(depth, () -> {
        for (int swing : new int[] {1, 70, 200}) nest(swing, () -> {});
      });
      Check.that(!Thread.holdsLock(LOCK), "the lock is free after a depth of " + depth);
    }
    for (int depth : new int[] {129, 256, 257, 1000}) {
      nest(depth, DeepLocking::waitForRival);
      Check.that(!Thread.holdsLock(LOCK), "the lock is free after a wait at a depth of " + depth);
    }
  }
}
