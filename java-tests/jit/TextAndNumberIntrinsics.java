// modes: default
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Strings, arrays and arithmetic give the same in compiled code as in the JDK's own code, also at their corners. */
public class TextAndNumberIntrinsics {
  static final Random RANDOM = new Random(2);
  static final long[] LONGS = {0, 1, -1, 2, 31, 46341, 0x7c01, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32,
      3037000500L, Long.MAX_VALUE, Long.MIN_VALUE, 0x0123456789abcdefL};
  static final double[] REALS = {0, -0.0, 0.5, -0.5, 0.49999999999999994, 0.1, 0.75, -2.5, 3, 65520, 1e-7, 0x1p23 + 1,
      0x1p31, 0x1p52 + 1, -0x1p63, 1e300, Double.MIN_VALUE, Double.NaN, Double.NEGATIVE_INFINITY};
  // Methods that JDK 17 lacks.
  static final MethodHandle COMPRESS = find(Long.class, "compress", long.class, long.class, long.class);
  static final MethodHandle EXPAND = find(Integer.class, "expand", int.class, int.class, int.class);
  static final MethodHandle HIGH = find(Math.class, "unsignedMultiplyHigh", long.class, long.class, long.class);
  static final MethodHandle TO_HALF = find(Float.class, "floatToFloat16", short.class, float.class);
  static final MethodHandle FROM_HALF = find(Float.class, "float16ToFloat", float.class, short.class);

  static MethodHandle find(Class<?> holder, String name, Class<?> result, Class<?>... parameters) {
    MethodType type = MethodType.methodType(result, parameters);
    try {
      return Check.RELEASE < 21 ? MethodHandles.empty(type) : MethodHandles.lookup().findStatic(holder, name, type);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static void print(String what, long... results) {
    System.out.println(what + Arrays.toString(results));
  }

  // Few letters, so that searches find many near misses. The wide ones share their bytes with the narrow ones.
  static String text(int length) {
    String letters = new String[] {"ab", "ab\u00e9", "ab\u6161\u0161"}[RANDOM.nextInt(3)];
    char[] chars = new char[length];
    for (int i = 0; i < length; i++) chars[i] = RANDOM.nextInt(12) > 0 ? 'a' : letters.charAt(RANDOM.nextInt(letters.length()));
    return new String(chars);
  }

  static void strings(int length) {
    String text = text(length);
    int cut = RANDOM.nextInt(length + 1);
    int from = RANDOM.nextInt(length + 3) - 1;
    String other = text.substring(0, cut) + text(RANDOM.nextInt(3));
    for (String needle : new String[] {text(1), text(4), text.substring(cut), other}) {
      print("find", text.indexOf(needle), text.indexOf(needle, from), new StringBuilder(text).indexOf(needle, from));
    }
    for (int letter : new int[] {'b', 0, 0xe9, 0x161, -1, 0x10061}) {
      print("letter", text.indexOf(letter), text.indexOf(letter, from), text.lastIndexOf(letter, from));
    }
    print("text", text.compareTo(other), other.compareTo(text), text.hashCode(), Arrays.hashCode(text.toCharArray()),
        Arrays.hashCode(text.getBytes(StandardCharsets.ISO_8859_1)),
        new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).hashCode(),
        new String(text.toCharArray(), cut, length - cut).hashCode());
  }

  static void arrays(int length) {
    int range = new int[] {3, 1000, Integer.MAX_VALUE}[RANDOM.nextInt(3)];
    int[] ints = RANDOM.ints(length, -range, range).toArray();
    if (RANDOM.nextInt(4) == 0) Arrays.sort(ints, 0, length / 2);
    long[] longs = new long[length];
    short[] shorts = new short[length];
    float[] floats = new float[length];
    double[] doubles = new double[length];
    for (int i = 0; i < length; i++) {
      longs[i] = ints[i] * 0x1_0000_0001L;
      shorts[i] = (short) ints[i];
      floats[i] = (float) (doubles[i] = i % 9 == 0 ? REALS[RANDOM.nextInt(REALS.length)] : ints[i]);
    }
    int from = Math.min(length, RANDOM.nextInt(3));
    Arrays.sort(ints, from, length);
    Arrays.sort(longs, 0, length - from);
    Arrays.sort(floats, from, length);
    Arrays.sort(doubles);
    print("sorted", Arrays.hashCode(ints), Arrays.hashCode(longs), Arrays.hashCode(shorts), Arrays.hashCode(floats),
        Arrays.hashCode(doubles));
  }

  static long orOverflow(LongSupplier exact) {
    try {
      return exact.getAsLong();
    } catch (ArithmeticException e) {
      return e.getMessage().hashCode();
    }
  }

  static void integers(long a, long b) throws Throwable {
    int i = (int) a;
    int j = (int) b;
    print("bits", Long.compare(a, b), Long.compareUnsigned(a, b), Integer.compare(i, j), Integer.compareUnsigned(i, j),
        Long.reverse(a), Integer.reverse(i), a * 31 + i * 9 + b * 33, (long) COMPRESS.invokeExact(a, b),
        (int) EXPAND.invokeExact(i, j), (long) HIGH.invokeExact(a, b),
        Float.floatToRawIntBits((float) FROM_HALF.invokeExact((short) (i + j))));
    print("exact", orOverflow(() -> Math.addExact(a, b)), orOverflow(() -> Math.subtractExact(a, b)),
        orOverflow(() -> Math.multiplyExact(a, b)), orOverflow(() -> Math.addExact(i, j)),
        orOverflow(() -> Math.subtractExact(i, j)), orOverflow(() -> Math.multiplyExact(i, j)),
        orOverflow(() -> Math.addExact(-1, i)), orOverflow(() -> Math.addExact(a, 1)),
        orOverflow(() -> Math.multiplyExact(i, 46341)), orOverflow(() -> Math.multiplyExact(-1, a)));
  }

  static void reals(double x, double y) throws Throwable {
    print("real", Math.round(x), Math.round((float) x), Double.doubleToLongBits(Math.copySign(x, y)),
        Float.floatToIntBits(Math.signum((float) x)), Double.doubleToLongBits(x % y),
        Float.floatToIntBits((float) x % (float) y), (short) TO_HALF.invokeExact((float) x));
  }

  public static void main(String[] args) throws Throwable {
    if (args.length == 0) {
      SameOutput.asInterpreted(TextAndNumberIntrinsics.class, "-Xjit:count=2,sync,verify", "-Xjit:count=2,sync,tier=1 -XX:UseAVX=2");
      return;
    }
    for (int round = 0; round < 400; round++) {
      strings(round < 380 ? round % 76 : RANDOM.nextInt(700));
      arrays(round < 390 ? round % 140 : RANDOM.nextInt(3000));
    }
    int[] many = RANDOM.ints(70_000).toArray(); // too long to be sorted in one call
    Arrays.sort(many);
    print("many", Arrays.hashCode(many));
    // The code is compiled on small numbers, so that its guards are there when the first overflow comes.
    for (int i = 0; i < 200; i++) integers(i, -i);
    for (long a : LONGS) for (long b : LONGS) integers(a, b);
    for (int i = 0; i < 500; i++) reals(RANDOM.nextGaussian() * (1L << i % 60), RANDOM.nextDouble());
    for (double x : REALS) for (double y : REALS) reals(x, y);
  }
}
