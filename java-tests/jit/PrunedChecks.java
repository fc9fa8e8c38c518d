// options: -Xjit:sync,verify
// modes: default
/** A pruned branch that proves a later check: the check's user must get the value tested, however the test is rewritten. */
public class PrunedChecks {
  static int zeroIfLow(int c) {
    return c < 100 ? 0 : 7;
  }

  static int zeroIfHigh(int c) {
    return c > 100 ? 0 : 7;
  }

  static int divideIfHigh(int c, int dividend) {
    int divisor = zeroIfLow(c);
    return divisor != 0 ? dividend / divisor : -1;
  }

  static int divideIfLow(int c, int dividend) {
    int divisor = zeroIfHigh(c);
    return divisor != 0 ? dividend / divisor : -1;
  }

  public static void main(String[] args) {
    int sum = 0;
    for (int i = 0; i < 256 * 200; i++) {
      sum += zeroIfLow(i & 255) + zeroIfHigh(i & 255);
      Check.equal(1000, divideIfHigh(1000, 7000));
      Check.equal(1000, divideIfLow(i & 1, 7000));
    }
    Check.equal(200 * 7 * (156 + 101), sum);
  }
}
