import java.util.function.LongSupplier;

/** Repeats a piece of work for a while, then prints its result and its mean time once warm. */
final class Bench {
  private Bench() {}

  static void measure(LongSupplier work) {
    long phaseNanos = Long.getLong("bench.millis", 1000) * 1_000_000;
    long result = work.getAsLong();
    long nanosEach = 0;
    for (int phase = 0; phase < 2; phase++) {
      long start = System.nanoTime();
      long rounds = 0;
      do {
        if (work.getAsLong() != result) throw new AssertionError("the result changed");
        rounds++;
      } while (System.nanoTime() - start < phaseNanos);
      nanosEach = (System.nanoTime() - start) / rounds;
    }
    System.out.println(result + " " + nanosEach);
  }
}
