import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** A thread that is stopped before it starts, and the trace of a very deep one. */
public class ThreadCorners {
  static final CountDownLatch atBottom = new CountDownLatch(1);
  static final Semaphore mayReturn = new Semaphore(0);
  static boolean hasRun;

  static void descend(int levels) {
    if (levels > 0) {
      descend(levels - 1);
      return;
    }
    atBottom.countDown();
    mayReturn.acquireUninterruptibly();
  }

  @SuppressWarnings({"deprecation", "removal"})
  public static void main(String[] args) throws InterruptedException {
    Thread stillborn = new Thread(() -> hasRun = true);
    boolean canStop = Check.RELEASE == 17;
    if (canStop) stillborn.stop();
    else Check.thrown(UnsupportedOperationException.class, stillborn::stop);
    stillborn.start();
    stillborn.join();
    Check.equal(!canStop, hasRun);

    Thread deep = new Thread(() -> descend(1500));
    deep.start();
    atBottom.await();
    int depth = deep.getStackTrace().length;
    mayReturn.release();
    // Later releases cut off another thread's trace where they cut off an exception's.
    if (Check.RELEASE == 17) Check.that(depth > 1500, "the trace is whole");
    else Check.equal(1024, depth);
  }
}
