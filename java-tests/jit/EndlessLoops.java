// modes: default jit
// options: -Xjit:sync
/** A short method that ends in a jump backwards is a loop like any other, and does not restart the method that calls it. */
public class EndlessLoops {
  static int left, calls;

  static void step() {
    if (--left == 0) throw new IllegalStateException();
  }

  static void repeat(int steps) {
    left = steps;
    for (;;) step();
  }

  static void runFor(int steps) {
    calls++;
    try {
      repeat(steps);
    } catch (IllegalStateException end) {
      Check.equal(0, left);
    }
  }

  public static void main(String[] args) {
    for (int i = 0; i < 300; i++) runFor(1);
    runFor(1_000_000);
    Check.equal(301, calls);
  }
}
