// args: 4 0
// modes: default
// other-jdks: slow
import java.util.concurrent.locks.LockSupport;

/**
 * One thread never stops rewriting an array of the given number of MiB, and another allocates. For the given number of
 * seconds, the main thread measures how much the collector delays a thread that does neither.
 */
public class RewritingThread {
  static final int SLOTS_PER_CARD = 128;
  static final long MILLISECOND = 1_000_000;
  static volatile Object sink;

  static void rewrite(Object[] array, Object[] values) {
    for (int pass = 0; ; pass++) {
      Object value = values[pass % values.length];
      for (int i = 0; i < array.length; i += SLOTS_PER_CARD) array[i] = value;
    }
  }

  // The large arrays fill tenure, so that it must be marked.
  static void allocate() {
    for (int round = 1; ; round++) {
      for (int i = 0; i < 100; i++) sink = new byte[1000];
      if (round % 50 == 0) sink = new byte[20 << 20];
      LockSupport.parkNanos(MILLISECOND);
    }
  }

  static void start(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
  }

  public static void main(String[] args) throws InterruptedException {
    Object[] values = new Object[1_000_000];
    for (int i = 0; i < values.length; i++) values[i] = new Object();
    Object[] array = new Object[Integer.parseInt(args[0]) << 18];
    System.gc();
    for (int i = 0; i < array.length; i++) array[i] = values[i % values.length];
    System.gc();
    start(() -> rewrite(array, values));
    start(RewritingThread::allocate);

    long worst = 0;
    long end = System.nanoTime() + Long.parseLong(args[1]) * 1000 * MILLISECOND;
    for (long before = System.nanoTime(); before < end; ) {
      Thread.sleep(1);
      sink = new int[8];
      long now = System.nanoTime();
      worst = Math.max(worst, now - before - MILLISECOND);
      before = now;
    }
    System.out.println("worst delay: " + worst / MILLISECOND + " ms");
  }
}
