// options: -Xmx8m -Xss256k -Xjit:sync,count=20,exclude=descend
// modes: default
// other-jdks: slow
/** A frame that deoptimises when the heap or the stack is full still runs its handlers, with all its objects. */
public class DeoptimizesWithNoRoom {
  static final class Tally {
    long count;
    int[] history = new int[12];
  }

  static Object[] ballast;
  static long finished;
  static int open;

  static void fillHeap() {
    for (int length = 1 << 16, failures = 0; failures < 30; ) {
      try {
        Object[] more = new Object[length];
        more[0] = ballast;
        ballast = more;
      } catch (OutOfMemoryError full) {
        // This names no class, because resolving one would call the class loader, which may find no room either.
        length = length > 4 ? length / 4 : 1;
        failures++;
      }
    }
  }

  // The tally is never allocated until the guard on `isLast` fails.
  static void countWithEliminatedObject(int step, boolean isLast) {
    Tally tally = new Tally();
    tally.history[3] = step;
    open++;
    try {
      tally.count += step;
      if (isLast) tally.count *= 2;
    } finally {
      open--;
      finished = tally.count + tally.history[3];
    }
  }

  static int divide(int a, int b, long c, long d, long e, long f, long g, long h) {
    open++;
    try {
      return a / b + (int) (c + d + e + f + g + h);
    } catch (ArithmeticException expected) {
      return -1;
    } finally {
      open--;
    }
  }

  static int enter(int divisor) {
    return divide(1, divisor, 0, 0, 0, 0, 0, 0);
  }

  // Interpreted. On the way back from the overflow, each depth tries the call that deoptimises, until one has room.
  static void descend() {
    try {
      descend();
    } catch (StackOverflowError full) {
      enter(0);
    }
  }

  static void leave() {
    open--;
  }

  static void overflowCompiled(int depth) {
    open++;
    try {
      if (depth != 0) overflowCompiled(depth - 1);
    } finally {
      leave();
    }
  }

  static void descendAndLeave() {
    open++;
    try {
      descendAndLeave();
    } finally {
      leave();
    }
  }

  // Only the deepest frames may have no room for their call.
  static void checkFinallyBlocksRun(Check.Action overflow) {
    Check.thrown(StackOverflowError.class, overflow);
    Check.that(open <= 2, open + " finally blocks failed");
    open = 0;
  }

  public static void main(String[] args) {
    for (int i = 0; i < 300; i++) overflowCompiled(5);
    checkFinallyBlocksRun(() -> overflowCompiled(-1));
    checkFinallyBlocksRun(DeoptimizesWithNoRoom::descendAndLeave);

    for (int i = 0; i < 5000; i++) enter(1);
    descend();
    Check.equal(0, open);

    for (int i = 0; i < 5000; i++) countWithEliminatedObject(i, false);
    fillHeap();
    countWithEliminatedObject(7, true);
    ballast = null;
    Check.equal(0, open);
    Check.equal(21L, finished);
  }
}
