// modes: default
import java.util.concurrent.atomic.AtomicInteger;

/** A thread that calls System.gc() without a pause leaves the others time to work. */
public class CollectionsInALoop {
  static final AtomicInteger collections = new AtomicInteger();
  static volatile long steps;

  public static void main(String[] args) {
    for (int i = 0; i < 2; i++) {
      Thread collector = new Thread(() -> {
        for (; ; collections.incrementAndGet()) System.gc();
      });
      collector.setDaemon(true);
      collector.start();
    }
    while (collections.get() == 0) Thread.yield();
    // Alone, this takes about as long as twenty collections.
    while (steps < 5_000_000) {
      steps++;
      Check.that(collections.get() < 1000, "the work ends");
    }
  }
}
