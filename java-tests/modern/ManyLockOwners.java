// since: 25
// modes: default
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** More virtual threads hold locks than an object's header has ids for. */
public class ManyLockOwners {
  public static void main(String[] args) throws Exception {
    int count = 70_000;
    CountDownLatch holding = new CountDownLatch(count), gate = new CountDownLatch(1);
    AtomicInteger stillHolding = new AtomicInteger();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      threads.add(Thread.startVirtualThread(() -> {
        synchronized (Thread.currentThread()) {
          holding.countDown();
          try {
            gate.await();
          } catch (InterruptedException unexpected) {
            return;
          }
          if (Thread.holdsLock(Thread.currentThread())) stillHolding.incrementAndGet();
        }
      }));
    }
    holding.await();
    Check.that(!Thread.holdsLock(threads.getFirst()), "the lock is another thread's");
    gate.countDown();
    for (Thread thread : threads) thread.join();
    Check.equal(count, stillHolding.get());
  }
}
