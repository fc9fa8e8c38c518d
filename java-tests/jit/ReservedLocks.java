// modes: default jit
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** A lock excludes while its class's reservation is taken, lost to other threads, and at last given up. */
public class ReservedLocks {
  public abstract static class Counter {
    long count;

    synchronized void add() {
      count++;
    }
  }

  public static class Fresh extends Counter {}

  public static void main(String[] args) throws Exception {
    byte[] bytes = ReservedLocks.class.getResourceAsStream("ReservedLocks$Fresh.class").readAllBytes();
    // A class that is shared stays so, and so each round has a new one.
    for (int round = 0; round < 60; round++) {
      Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
      Counter counter = (Counter) type.getConstructor().newInstance();
      AtomicBoolean isDone = new AtomicBoolean();
      long[] added = new long[1];
      Thread steady = new Thread(() -> {
        for (; !isDone.get(); added[0]++) counter.add();
      });
      List<Thread> visitors = new ArrayList<>();
      for (int i = 0; i < 2; i++) {
        visitors.add(new Thread(() -> {
          for (int visit = 0; visit < 20; visit++) {
            for (int spin = 0; spin < 1000; spin++) Thread.onSpinWait();
            for (int each = 0; each < 300; each++) counter.add();
          }
        }));
      }
      steady.start();
      visitors.forEach(Thread::start);
      for (Thread visitor : visitors) visitor.join();
      isDone.set(true);
      steady.join();
      Check.equal(added[0] + 2 * 20 * 300, counter.count);
    }
  }
}
