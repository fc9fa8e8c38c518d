// options: -Xjit:sync --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// modes: default
import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/** Loops and stores that look as if they could be widened keep their exceptions, their bounds and their types. */
public class LoopsThatStayExact {
  static final Unsafe UNSAFE = Unsafe.getUnsafe();
  static final int N = 256;
  static final long FIRST = 16; // the offset of an array's elements

  static void add(int[] a, int[] sums) {
    for (int i = 0; i < a.length; i++) sums[i] = Math.addExact(a[i], a[i]);
  }

  static void subtract(int[] a, int[] differences) {
    for (int i = 0; i < a.length; i++) differences[i] = Math.subtractExact(a[i], -5);
  }

  static void multiply(int[] a, int[] products) {
    for (int i = 0; i < a.length; i++) products[i] = Math.multiplyExact(a[i], a[i]);
  }

  static void fill(byte[] bytes, long start, long count) {
    for (long i = 0; i < count; i++) bytes[(int) (start + i)] = 7;
  }

  static void pack(long[] records, int[] ints, float[] floats) {
    for (int i = 0; i < ints.length; i++) {
      int whole = ints[i] + 3;
      float real = floats[i] + 1.5f;
      UNSAFE.putFloat(records, FIRST + 8L * i, real);
      UNSAFE.putInt(records, FIRST + 8L * i + 4, whole);
    }
  }

  static short[] overlap(short[] shorts, long offset) {
    if (shorts.length == 0) return shorts;
    UNSAFE.putShort(shorts, offset, (short) 0x1122);
    UNSAFE.putShort(shorts, offset + 1, (short) 0x3344);
    return shorts;
  }

  public static void main(String[] args) {
    int[] ints = new int[N];
    float[] floats = new float[N];
    for (int i = 0; i < N; i++) floats[i] = ints[i] = i;
    int[] results = new int[N];
    long[] records = new long[N];
    byte[] bytes = new byte[N];
    for (int round = 0; round < 3000; round++) {
      add(ints, results);
      subtract(ints, results);
      multiply(ints, results);
      fill(bytes, round & 1, N - 1);
      pack(records, ints, floats);
      Check.equal(13L << 32 | Float.floatToRawIntBits(11.5f), records[10]);
      for (int i = 0; i < 10; i++) Check.that(Arrays.equals(new short[] {0x4422, 0x33}, overlap(new short[2], FIRST)), "the stores overlap");
    }
    ints[100] = Integer.MAX_VALUE;
    Check.thrown(ArithmeticException.class, () -> add(ints, results));
    Check.thrown(ArithmeticException.class, () -> subtract(ints, results));
    Check.thrown(ArithmeticException.class, () -> multiply(ints, results));
    Check.thrown(ArrayIndexOutOfBoundsException.class, () -> fill(bytes, Long.MAX_VALUE - 7, 100));
  }
}
