// since: 25
// modes: jit
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.util.concurrent.FutureTask;
import java.util.function.LongSupplier;

/** A compiled loop over a segment fails at the right access, although its checks have moved out of the loop. */
public class SegmentLoops {
  static final int COUNT = 100;
  static long reached;

  static long rising(MemorySegment segment, long from, long to) {
    long sum = 0;
    for (long i = from; i < to; i++) sum += segment.getAtIndex(JAVA_INT, reached = i);
    return sum;
  }

  static long falling(MemorySegment segment, long from, long to) {
    long sum = 0;
    for (long at = from; at >= to; at -= 12) sum += segment.get(JAVA_INT, reached = at);
    return sum;
  }

  static long offsetBy(MemorySegment segment, long base, int count) {
    long sum = 0;
    for (int i = 0; i < count; i += 3) sum += segment.get(JAVA_INT, reached = base + 4L * i);
    return sum;
  }

  static long misaligned(MemorySegment segment, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) sum += segment.get(JAVA_INT, reached = 4L * i);
    return sum;
  }

  static long closing(Arena arena, MemorySegment segment, long closeAt) {
    long sum = 0;
    for (long i = 0; i < COUNT; i++) {
      sum += segment.getAtIndex(JAVA_INT, reached = i);
      if (i == closeAt) arena.close();
    }
    return sum;
  }

  /** The counter is as large as an address, and each field of a row has its own kind of load. */
  static long rows(MemorySegment segment, long first, long end) {
    long sum = 0;
    for (long row = first; row < end; row++) segment.set(JAVA_INT, (row - first) * 16 + 4, (int) (first - row));
    for (long row = first; row < end; row++) segment.setAtIndex(JAVA_DOUBLE, (row - first) * 2 + 1, 0.5);
    for (long row = end - 1; row >= first; row--) sum += segment.get(JAVA_INT, (row - first) * 16 + 4);
    for (int i = 0; i < end - first; i++) sum += (long) (4 * segment.get(JAVA_DOUBLE, 16L * i + 8));
    return sum;
  }

  static void warm(long expected, LongSupplier loop) {
    for (int i = 0; i < 3000; i++) Check.equal(expected, loop.getAsLong());
  }

  static void failsAt(long place, Class<? extends Throwable> error, LongSupplier loop) {
    Check.thrown(error, loop::getAsLong);
    Check.equal(place, reached);
  }

  public static void main(String[] args) throws Exception {
    Arena arena = Arena.ofConfined();
    MemorySegment ones = arena.allocate(JAVA_INT, COUNT);
    for (int i = 0; i < COUNT; i++) ones.setAtIndex(JAVA_INT, i, 1);

    warm(COUNT, () -> rising(ones, 0, COUNT));
    Check.equal(0L, rising(ones, 0, 0));
    failsAt(COUNT, IndexOutOfBoundsException.class, () -> rising(ones, 0, Long.MAX_VALUE));
    warm(34, () -> falling(ones, 396, 0));
    failsAt(-12, IndexOutOfBoundsException.class, () -> falling(ones, 396, -12));
    warm(34, () -> offsetBy(ones, 0, COUNT));
    failsAt(Long.MAX_VALUE - 3, IndexOutOfBoundsException.class, () -> offsetBy(ones, Long.MAX_VALUE - 3, COUNT));
    warm(COUNT, () -> misaligned(ones, COUNT));
    failsAt(0, IllegalArgumentException.class, () -> misaligned(ones.asSlice(2), 10));

    MemorySegment table = arena.allocate(16 * 103, 8);
    warm(2 * 103 - 102 * 103 / 2, () -> rows(table, 1L << 47, (1L << 47) + 103));
    Check.thrown(IndexOutOfBoundsException.class, () -> rows(table, 1L << 47, (1L << 47) + 104));

    warm(COUNT, () -> closing(arena, ones, -1));
    failsAt(51, IllegalStateException.class, () -> closing(arena, ones, 50));
    MemorySegment confined = Arena.ofConfined().allocate(JAVA_INT, COUNT);
    FutureTask<?> stranger = new FutureTask<>(() -> failsAt(0, WrongThreadException.class, () -> rising(confined, 0, 9)), null);
    new Thread(stranger).start();
    stranger.get();
  }
}
