// since: 25
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Scoped values follow a virtual thread from carrier to carrier, and are found again after the stack overflows. */
public class ScopedBindings {
  static final ScopedValue<Integer> NUMBER = ScopedValue.newInstance();

  static int endless(int depth) {
    return ScopedValue.where(NUMBER, depth).call(() -> endless(depth + 1) + NUMBER.get());
  }

  static int read(int number) {
    return ScopedValue.where(NUMBER, number).call(() -> {
      int before = NUMBER.get();
      if (number % 16 == 0) Thread.yield();
      return before + NUMBER.get();
    });
  }

  public static void main(String[] args) throws Exception {
    List<Future<?>> results = new ArrayList<>();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int id = 0; id < 8; id++) {
        int first = id * 100_000;
        results.add(threads.submit(() -> {
          for (int number = first; number < first + 3000; number++) Check.equal(2 * number, read(number));
          Check.that(!NUMBER.isBound(), "the binding has ended");
        }));
      }
    }
    for (Future<?> result : results) result.get();

    for (int round = 1; round < 5; round++) {
      int outer = -round;
      ScopedValue.where(NUMBER, outer).run(() -> {
        Check.thrown(StackOverflowError.class, () -> endless(0));
        Check.equal(outer, NUMBER.get());
      });
      Check.that(!NUMBER.isBound(), "the outer binding has ended too");
    }
  }
}
