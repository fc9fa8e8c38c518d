// extra-modes: wide
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;

/** Vector loops, copies and library helpers at every small size, against plain ways to the same result. */
public class CompiledLoops {
  static void shifted(int[] to, int[] from, int count) {
    for (int i = 0; i < count; i++) to[i + 1] = from[i] * 3 + 1;
  }

  static void mask(byte[] bytes, int count, int key) {
    for (int i = 0; i < count; i++) bytes[i] = (byte) ((bytes[i] ^ key) + 1);
  }

  static void halve(float[] to, int[] from, int count) {
    for (int i = 0; i < count; i++) to[i] = from[i] * 0.5f;
  }

  static void clamp(float[] values, float bound) {
    for (int i = 0; i < values.length; i++) values[i] = Math.min(Math.max(values[i], bound), 1);
  }

  static void quieten(short[] samples) {
    for (int i = 0; i < samples.length; i++) samples[i] = (short) ((samples[i] >> 3) + (samples[i] << 17));
  }

  static void checkLanes(int count) {
    float[] corners = {-0f, 0f, Float.NaN, 2, -2};
    float[] clamped = {0f, 0f, Float.NaN, 1, 0f};
    float[] values = new float[count];
    short[] samples = new short[count];
    for (int i = count; i-- > 0; ) {
      values[i] = corners[i % 5];
      samples[i] = (short) (i * -999);
    }
    clamp(values, 0f);
    quieten(samples);
    for (int i = count; i-- > 0; ) {
      Check.that(Float.compare(values[i], clamped[i % 5]) == 0, "zeros and NaN");
      Check.that(samples[i] == (short) (i * -999) >> 3, "signed shift");
    }
    String prefix = "x".repeat(count);
    Check.equal(0xe9 - 'a', (prefix + "\u00e9").compareTo(prefix + "ab"));
    Check.equal(-2, prefix.compareTo(prefix + "ab"));
    Check.equal(count, (new long[3][count])[2].length);
  }

  static int largest(int[] values, int count) {
    int largest = Integer.MIN_VALUE;
    for (int i = 0; i < count; i++) largest = Math.max(largest, values[i]);
    return largest;
  }

  static void checkLoops(Random random, int count) {
    int[] from = random.ints(count + 1).toArray();
    int[] to = new int[count + 1];
    shifted(to, from, count);
    for (int i = count; i-- > 0; ) Check.that(to[i + 1] == from[i] * 3 + 1, "distinct arrays");
    Check.equal(Arrays.stream(from, 0, count).max().orElse(Integer.MIN_VALUE), largest(from, count));
    float[] halves = new float[count];
    halve(halves, from, count);
    for (int i = count; i-- > 0; ) Check.that(halves[i] == from[i] * 0.5f, "ints become floats");
    shifted(from, from, count);
    for (int i = count; i-- > 0; ) Check.that(from[i + 1] == from[i] * 3 + 1, "each element feeds the next");
    byte[] bytes = new byte[count + 1];
    mask(bytes, count, 0x17f);
    for (int i = count; i >= 0; i--) Check.that(bytes[i] == (i < count ? -128 : 0), "bytes wrap");
  }

  static void checkCopies(Random random, int count) {
    byte[] bytes = new byte[count + 40];
    random.nextBytes(bytes);
    byte[] before = bytes.clone();
    int from = random.nextInt(40);
    int to = random.nextInt(40);
    System.arraycopy(bytes, from, bytes, to, count);
    int firstChange = -1;
    for (int i = bytes.length; i-- > 0; ) {
      Check.that(bytes[i] == before[i >= to && i < to + count ? i - to + from : i], "overlapping copy");
      if (bytes[i] != before[i]) firstChange = i;
    }
    Check.equal(firstChange, Arrays.mismatch(bytes, before));
  }

  static void checkProducts(Random random, int count) {
    BigInteger a = new BigInteger(count * 9 + 1, random).add(BigInteger.ONE);
    BigInteger b = new BigInteger(random.nextInt(900) + 1, random);
    Check.equal(b, a.multiply(b).divide(a));
    Check.equal(a, a.pow(2).divide(a));
    BigInteger modulus = a.setBit(0).add(BigInteger.TWO);
    Check.equal(b.pow(5).mod(modulus), b.modPow(BigInteger.valueOf(5), modulus));
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    for (int round = 0; round < 1500; round++) {
      checkLoops(random, round % 150);
      checkCopies(random, round % 150);
      checkLanes(round % 150);
      checkProducts(random, round % 150);
      Check.that(Object.class.getSuperclass() == null && Runnable.class.getSuperclass() == null, "no superclass");
      Check.equal(Object.class, random.getClass().getSuperclass());
    }
  }
}
