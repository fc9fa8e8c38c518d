// modes: default
// options: -Xjit:sync
/** A switch on the constants that an inlined method returns goes to the right case, also for a constant first seen late. */
public class ThreadedSwitches {
  static int kindOf(Object value) {
    if (value instanceof String) return 0;
    if (value instanceof Integer) return 1;
    if (value instanceof Long) return 1;
    if (value instanceof int[]) return 1000;
    return -1;
  }

  // One case jumps back to the switch, as a failed guard does in a switch on patterns.
  static long weigh(Object value, long base) {
    while (true) {
      switch (kindOf(value)) {
        case 0:
          return base + ((String) value).length();
        case 1:
          base += ((Number) value).longValue();
        // fall through
        default:
          return base * 2;
        case 1000:
          value = ((int[]) value)[0];
          base++;
      }
    }
  }

  public static void main(String[] args) {
    Object[] values = {"four", 5, 6L, new int[] {7}, 1.5};
    long[] expected = {104, 210, 212, 216, 200};
    for (int kinds = 2; kinds <= values.length; kinds++) {
      for (int i = 0; i < 100_000; i++) Check.equal(expected[i % kinds], weigh(values[i % kinds], 100));
    }
  }
}
