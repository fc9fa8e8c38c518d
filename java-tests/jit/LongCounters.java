// modes: default jit
import java.util.Objects;

/** Loops that count in a long, and check 64-bit indexes, agree with a loop that the compiler cannot count. */
public class LongCounters {
  interface Loop { long run(long from, long to, long base, long size); }

  static final long[] ENDS = {0, 40_000, 1L << 31, 1L << 40, 1L << 61, Long.MAX_VALUE - 200, -(1L << 40), -(1L << 61), Long.MIN_VALUE + 200};
  static long last;

  static long visit(long sum, long index, long size) {
    last = index;
    return sum * 31 + Objects.checkIndex(index, size);
  }

  static long rising(long from, long to, long base, long size) {
    long sum = 0;
    for (long i = from; i < to; i++) sum = visit(sum, base + 8 * i, size);
    return sum;
  }

  static long risingByThree(long from, long to, long base, long size) {
    long sum = 0;
    for (long i = from; i <= to; i += 3) sum = visit(sum, base - i, size);
    return sum;
  }

  static long falling(long from, long to, long base, long size) {
    long sum = 0;
    for (long i = to; i > from; i -= 2) sum = visit(sum, base + 5 * i, size);
    return sum;
  }

  static Loop uncounted(int step, int scale, boolean includesEnd) {
    return (from, to, base, size) -> {
      long sum = 0, end = step > 0 ? to : from;
      for (long i = step > 0 ? from : to; Long.compare(end, i) == Integer.signum(step) || (includesEnd && i == end); i += step)
        sum = visit(sum, base + scale * i, size);
      return sum;
    };
  }

  static String outcome(Loop loop, long from, long to, long base, long size) {
    try {
      return "sum " + loop.run(from, to, base, size);
    } catch (IndexOutOfBoundsException e) {
      return "fails at " + last;
    }
  }

  // The cases that the guards before a loop let through come first, because one that fails makes the compiler give up.
  static void compare(Loop loop, int step, int scale, boolean includesEnd) {
    Loop expected = uncounted(step, scale, includesEnd);
    for (int i = 0; i < 2000; i++) loop.run(0, 100, 1000, 10_000);
    for (long length : new long[] {-5, 0, 1, 2, 3, 4, 5, 6, 7, 100, 65_535, 65_536, 65_537, 200_000})
      Check.equal(expected.run(3, 3 + length, 1 << 20, 1 << 30), loop.run(3, 3 + length, 1 << 20, 1 << 30));
    for (long from : ENDS) {
      for (long size : new long[] {10_000, 1050, 990}) {
        long base = 1000 - scale * from;
        Check.equal(outcome(expected, from, from + 100, base, size), outcome(loop, from, from + 100, base, size));
      }
    }
  }

  public static void main(String[] args) {
    compare(LongCounters::rising, 1, 8, false);
    compare(LongCounters::risingByThree, 3, -1, true);
    compare(LongCounters::falling, -2, 5, false);
  }
}
