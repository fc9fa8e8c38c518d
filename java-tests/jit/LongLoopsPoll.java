// options: -Xjit:sync
// modes: default
/** The world can be stopped while a thread is deep in a counted loop, whatever its profile was. */
public class LongLoopsPoll {
  static volatile long sink;

  // Each iteration waits for a division, so a full run would take minutes. Each method has a profile of its own.
  static long seemedShort(int count) {
    long x = 1;
    for (int i = 0; i < count; i++) x += Long.MAX_VALUE / (x | 1) + Long.MIN_VALUE / (x | 3);
    return x;
  }

  static long seemedLong(int count) {
    long x = 1;
    for (int i = count; i > 0; i--) x += Long.MAX_VALUE / (x | 1) + Long.MIN_VALUE / (x | 3);
    return x;
  }

  static void checkStops(String name, int usualCount, java.util.function.IntToLongFunction loop) {
    for (int i = 0; i < 6000; i++) sink = loop.applyAsLong(usualCount);
    Thread thread = new Thread(() -> sink = loop.applyAsLong(Integer.MAX_VALUE));
    thread.setDaemon(true);
    thread.start();
    for (int seen = 0; seen < 20; ) {
      Check.that(thread.isAlive(), name + " is stopped before it ends");
      StackTraceElement[] frames = thread.getStackTrace();
      if (frames.length > 0 && frames[0].getMethodName().equals(name)) seen++;
      java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
    }
  }

  public static void main(String[] args) {
    checkStops("seemedShort", 30, LongLoopsPoll::seemedShort);
    checkStops("seemedLong", 2000, LongLoopsPoll::seemedLong);
  }
}
