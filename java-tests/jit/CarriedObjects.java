// options: -Xjit:sync
// modes: default
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/** Objects that loops carry, varargs arrays, merged results and boxed keys are not allocated in each iteration. */
public class CarriedObjects {
  record Point(int x, int y) {}

  static final int N = 1000;
  static final Map<Integer, Integer> SQUARES = new HashMap<>();
  static Point origin = new Point(0, 0);

  static int sum(int... values) {
    int sum = 0;
    for (int value : values) sum += value;
    return sum;
  }

  static Optional<Point> ifOdd(int i) {
    return i % 2 != 0 ? Optional.of(new Point(i, 0)) : Optional.empty();
  }

  static long allocated() {
    return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }

  static void check(String what, LongSupplier work) {
    long expected = work.getAsLong();
    for (int i = 0; i < 400; i++) Check.equal(expected, work.getAsLong());
    long before = allocated();
    Check.equal(expected, work.getAsLong());
    Check.that(allocated() - before < N, what + " allocates in its loop");
  }

  public static void main(String[] args) {
    for (int i = 0; i < N; i++) SQUARES.put(i * 3, i);
    check("a carried Long", () -> { Long s = 0L; for (int i = 0; i < N; i++) s += i * 1000L; return s; });
    check("a carried Double", () -> { Double s = 0.0; for (int i = 0; i < N; i++) s += i; return s.longValue(); });
    check("a carried record", () -> { Point p = origin; for (int i = 0; i < N; i++) p = new Point(p.y + i, p.x); return p.x; });
    check("a record that is sometimes replaced", () -> {
      Point p = new Point(0, 0);
      for (int i = 0; i < N; i++) if (i % 3 == 0) p = new Point(p.y + i, p.x);
      return p.x;
    });
    check("a record's equals", () -> { int s = 0; for (int i = 0; i < N; i++) if (new Point(i, 1).equals(new Point(i & 63, 1))) s++; return s; });
    check("a varargs call", () -> { int s = 0; for (int i = 0; i < N; i++) s += sum(i, s, 3); return s; });
    check("a record's hash", () -> { int s = 0; for (int i = 0; i < N; i++) s += new Point(i, s).hashCode(); return s; });
    check("an Optional", () -> { int s = 0; for (int i = 0; i < N; i++) { var p = ifOdd(i); if (p.isPresent()) s += p.get().x; } return s; });
    check("a boxed key", () -> { int s = 0; for (int i = 0; i < N; i++) if (SQUARES.containsKey(i)) s++; return s; });
  }
}
