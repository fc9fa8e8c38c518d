// options: -Xjit:sync
// modes: default
import java.lang.management.ManagementFactory;

/** An exception that a bytecode throws is not made if nothing looks at it, and is whole if something does. */
public class HotExceptions {
  static final int[] ONE = {1};

  static int fail(int kind, int[] absent, Object text) {
    return switch (kind) {
      case 0 -> absent[0];
      case 1 -> ONE[kind];
      case 2 -> (Integer) text;
      case 3 -> 1 / (kind - 3);
      default -> new int[-kind].length;
    };
  }

  static int ignore(int kind, int[] absent, Object text) {
    try {
      if (kind == 0) return absent[0];
      if (kind == 1) return ONE[kind];
      if (kind == 2) return (Integer) text;
      return 1 / 0; // a check that is known to fail
    } catch (NullPointerException e) {
      return 0;
    } catch (IndexOutOfBoundsException e) {
      return 1;
    } catch (ClassCastException e) {
      return 2;
    } catch (ArithmeticException e) {
      return 3;
    }
  }

  static String describe(int kind) {
    try {
      return "" + fail(kind, null, "");
    } catch (RuntimeException e) {
      return e + " at " + e.getStackTrace()[0];
    }
  }

  static RuntimeException caught(int index, Object value) {
    try {
      return (RuntimeException) (ONE[index] > 0 ? value : null);
    } catch (RuntimeException e) {
      return e;
    }
  }

  static RuntimeException fromLeft(int index, Object value) { return caught(index, value); }

  static RuntimeException fromRight(int index, Object value) { return caught(index, value); }

  /** Exceptions from one place may be copies of each other, but each has its own caller, message and state. */
  static void copies() {
    Throwable cause = new Error();
    for (int i = 0; i < 20_000; i++) {
      int index = i % 3 == 0 ? 0 : -i;
      Object value = i % 2 == 0 ? "" : cause;
      boolean isLeft = i % 5 < 2;
      RuntimeException e = isLeft ? fromLeft(index, value) : fromRight(index, value);
      Check.contains(e.getMessage(), index == 0 ? value.getClass().getName() : "Index " + index + " out");
      if (i % 7 == 0) Check.equal(isLeft ? "fromLeft" : "fromRight", e.getStackTrace()[1].getMethodName());
      Check.equal(0, e.getSuppressed().length);
      e.initCause(cause).addSuppressed(cause);
      if (i % 4000 == 0) System.gc();
    }
  }

  static long allocated() {
    return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }

  static void ignoreMany() {
    for (int i = 0; i < 100_000; i++) Check.that(ignore(i & 3, null, "") == (i & 3), "the handler is the right one");
  }

  public static void main(String[] args) {
    ignoreMany();
    allocated();
    long before = allocated();
    ignoreMany();
    Check.that(allocated() - before < 100_000, "no exception is made");

    String[] cold = {describe(0), describe(1), describe(2), describe(3), describe(4)};
    for (int i = 0; i < 30_000; i++) Check.equal(cold[i % 5], describe(i % 5));
    copies();
  }
}
