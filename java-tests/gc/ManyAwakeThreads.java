// options: -Xmn2m -Xgcthreads4 -Xgc:fvtest=forcePoisonEvacuate -Xcheck:gc:abort
// modes: default int
import java.lang.ref.WeakReference;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;

/** Several workers walk the stacks of many threads at once. An object that all of those hold is copied only once. */
public class ManyAwakeThreads {
  static final int THREADS = 600;
  static final int ROUNDS = 4;
  static final AtomicInteger intact = new AtomicInteger();
  static volatile Object shared = new Object();
  static volatile Object sink;
  static int collections;

  static final CyclicBarrier collected = new CyclicBarrier(THREADS, () -> {
    if (collections++ % 2 == 1) System.gc();
    WeakReference<Object> sign = new WeakReference<>(new Object());
    while (sign.get() != null) sink = new byte[4000];
  });
  static final CyclicBarrier renewed = new CyclicBarrier(THREADS, () -> shared = new Object());

  static boolean hold(int depth, Object common) throws Exception {
    int[] own = {depth};
    if (depth == 0) return collected.await() >= 0;
    return hold(depth - 1, common) && own[0] == depth && common == shared;
  }

  public static void main(String[] args) throws Exception {
    Thread[] threads = new Thread[THREADS];
    for (int i = 0; i < THREADS; i++) {
      threads[i] = new Thread(() -> {
        try {
          for (int round = 0; round < ROUNDS; round++, renewed.await()) intact.addAndGet(hold(5, shared) ? 1 : 0);
        } catch (Exception e) {
          throw new AssertionError(e);
        }
      });
      threads[i].start();
    }
    for (Thread thread : threads) thread.join();
    Check.equal(THREADS * ROUNDS, intact.get());
  }
}
