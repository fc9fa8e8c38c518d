// options: -Xjit:sync
// modes: default jit
/** A load that does the work of one conversion must not swallow the next as well. */
public class ConvertedLoads {
  static long widened;

  static double bitsOfWidenedInt(int[] values) {
    return Double.longBitsToDouble(values[0]);
  }

  static double bitsOfSharedLong(int[] values) {
    long value = values[0];
    widened = value;
    return Double.longBitsToDouble(value);
  }

  static int maskedTwice(short[] values) {
    int unsigned = values[0] & 0xffff;
    return unsigned + (unsigned & 0xff);
  }

  public static void main(String[] args) {
    int[] ints = {5, 7};
    short[] shorts = {-2, 1};
    for (int i = 0; i < 50_000; i++) {
      Check.equal(5L, Double.doubleToRawLongBits(bitsOfWidenedInt(ints)));
      Check.equal(5L, Double.doubleToRawLongBits(bitsOfSharedLong(ints)));
      Check.equal(5L, widened);
      Check.equal(0xfffe + 0xfe, maskedTwice(shorts));
    }
  }
}
