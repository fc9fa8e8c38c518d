// modes: default
// other-jdks: slow
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** Vectorised loops and merged accesses give what the interpreter does, at each length, alignment and overlap. */
public class VectorLoops {
  static final int LONGEST = 1700;
  static final int SIZE = 4 * LONGEST + 64;
  static byte[] b, b2;
  static short[] s, s2;
  static char[] c;
  static int[] x, x2;
  static long[] l, l2;
  static float[] f, f2;
  static double[] d, d2;
  static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(4 * SIZE).order(ByteOrder.LITTLE_ENDIAN);
  static final ByteBuffer HEAP = ByteBuffer.allocate(4 * SIZE);

  /** `k` is a small number that is not negative. */
  interface Loop {
    long run(int n, int k);
  }

  interface Pass {
    void run(int n, int k);
  }

  static Loop pass(Pass pass) {
    return (n, k) -> {
      pass.run(n, k);
      return 0;
    };
  }

  static final Loop[] LOOPS = {
    // One size of lane
    pass((n, k) -> { for (int i = k; i < n; i++) x[i] = x2[i] * 3 + k; }),
    pass((n, k) -> { for (int i = 0; i < n; i++) l[i] = l[i] * l2[i] - (l2[i] >> k) + Math.abs(l[i]); }),
    pass((n, k) -> { for (int i = 0; i < n; i++) l[i] = Math.min(l[i], l2[i]) ^ Long.rotateLeft(l2[i], 13) ^ l[i] >> 63; }),
    pass((n, k) -> { for (int i = 0; i < n; i++) x[i] = (x[i] << x2[i]) + (x[i] >> x2[i]) + (x2[i] >>> k) + x[i] / 7 + x2[i] % 8; }),
    pass((n, k) -> { for (int i = 0; i < n; i++) f[i] = Math.min(f[i], f2[i]); }),
    pass((n, k) -> { for (int i = 0; i < n; i++) d[i] = Math.max(d[i], -Math.abs(d2[i])); }),
    pass((n, k) -> { for (int i = 0; i < n; i++) f[i] = Math.fma(f[i], f2[i], (float) Math.sqrt(f2[i])) / f[i]; }),
    pass((n, k) -> { for (int i = 0; i < n; i++) d[i] = Math.floor(d[i]) + Math.ceil(d2[i]) * Math.rint(d[i]); }),
    pass((n, k) -> { for (int i = 0; i < n; i++) x[i] = Integer.bitCount(x[i]) + 64 * Integer.numberOfTrailingZeros(x2[i]) + Integer.reverseBytes(x[i]); }),
    pass((n, k) -> { for (int i = 0; i < n; i++) x[i] = Long.bitCount(l[i]) + 128 * Long.numberOfLeadingZeros(l2[i]); }),
    // Narrow lanes
    pass((n, k) -> { for (int i = 0; i < n; i++) b[i] = (byte) (b[i] * b2[i] + (b[i] >> 2) - (b2[i] << 3)); }),
    pass((n, k) -> { for (int i = 0; i < n; i++) b[i] = (byte) ((b[i] >>> 3) ^ (b2[i] & 0xff) >> 5 ^ b[i] >>> 27 ^ b2[i] >> 9 ^ b[i] << 9); }),
    pass((n, k) -> { for (int i = 0; i < n; i++) b[i] = (byte) Math.min(255, (b[i] & 0xff) + (b2[i] & 0xff)); }),
    pass((n, k) -> { for (int i = 0; i < n; i++) b[i] = (byte) (Math.max(b[i] & 0xff, b2[i] & 0xff) + Math.abs(b[i]) + Math.min(b[i], b2[i])); }),
    pass((n, k) -> { for (int i = 0; i < n; i++) s[i] = (short) ((s[i] + s2[i] >> 1) + (c[i] >>> 3) + (s[i] >>> 20)); }),
    pass((n, k) -> { for (int i = 0; i < n; i++) c[i] = c[i] >= 'a' && c[i] <= 40000 ? (char) (c[i] - 32) : c[i]; }),
    // Conversions
    pass((n, k) -> { for (int i = 0; i < n; i++) { l[i] = x[i] * 3L + b[i] + c[i]; s[i] = (short) l2[i]; } }),
    pass((n, k) -> { for (int i = 0; i < n; i++) { c[i] = (char) (b[i] & 0xff); b2[i] = (byte) x[i]; } }),
    pass((n, k) -> { for (int i = 0; i < n; i++) { x[i] = (int) f[i]; b[i] = (byte) f2[i]; f[i] = s[i] + x2[i] * 0.5f; } }),
    pass((n, k) -> { for (int i = 0; i < n; i++) { x[i] = (int) d[i]; f[i] = (float) d2[i]; d[i] = f2[i] + (double) x2[i]; } }),
    pass((n, k) -> { for (int i = 0; i < n; i++) { l[i] = (long) d[i] + (long) f[i]; d[i] = l2[i]; f[i] = l2[i]; } }),
    pass((n, k) -> { for (int i = 0; i < n; i++) f[i] = Float.intBitsToFloat(x[i] >>> 9 | 0x3f800000) - 1; }),
    // Reductions
    (n, k) -> { int t = k; for (int i = k; i < n; i++) t += b[i] * b2[i]; return t; },
    (n, k) -> { long t = k; int u = 1; for (int i = 0; i < n; i++) { t -= x[i]; u *= x2[i] | 1; } return t + u; },
    (n, k) -> { int t = 0; for (int i = 0; i < n; i++) t += Math.abs((b[i] & 0xff) - (b2[i] & 0xff)); return t; },
    (n, k) -> { int t = -1, u = 0, v = k; for (int i = 0; i < n; i++) { t &= x[i] | 0xfffff0f0; u |= b[i] & c[i]; v ^= s[i]; } return t + u + v; },
    (n, k) -> { long t = k; for (int i = 0; i < n; i++) if (l[i] < t) t = l[i]; return t; },
    (n, k) -> { int t = k; for (int i = 0; i < n; i++) t = t >= x[i] ? t : x[i]; return t; },
    (n, k) -> { float t = -0f; for (int i = 0; i < n; i++) t = Math.max(t, f[i]); return Float.floatToIntBits(t); },
    (n, k) -> { float t = 0; for (int i = 0; i < n; i++) t += x[i]; return Float.floatToIntBits(t); },
    (n, k) -> { int t = 0; for (int i = 0; i < n; i++) x[i] = t += x2[i]; return t; },
    (n, k) -> { int t = 0, at = 0; for (int i = 0; i < n; i++) if (x[i] > t) { t = x[i]; at = i; } return t + at; },
    // Branches
    (n, k) -> { int t = 0; for (int i = 0; i < n; i++) if (b[i] > k) t += x[i]; else if (f[i] <= f2[i]) t--; return t; },
    pass((n, k) -> { for (int i = 0; i < n; i++) if (x2[i] > 0) x[i] = x2[i]; }),
    pass((n, k) -> { for (int i = 0; i < n; i++) if (!(d[i] < 1) || (c[i] & 4) != 0) b[i] = 1; else l[i]++; }),
    pass((n, k) -> { for (int i = 0; i < n; i++) f[i] = f[i] != f2[i] ? f2[i] : f[i] >= 0 ? 1 : 2; }),
    pass((n, k) -> { int[] few = new int[n / 2]; for (int i = 0; i < n; i++) if (i < few.length) x[i] += few[i] + 1; }),
    pass((n, k) -> { for (int i = n - 1; i >= k; i--) if (x[i] < 0) x2[n - i] = i; }),
    // Counters and directions
    pass((n, k) -> { for (int i = 0, j = k; i < n; i++, j += 3) { x[i] = i * j; b[i] = (byte) j; } }),
    pass((n, k) -> { for (int i = 0; i < n; i++) { b[n - i] = b2[i]; s[i] = s2[n - i]; } }),
    pass((n, k) -> { for (int i = n; i > k; i--) d[i] = d2[n - i] + i; }),
    (n, k) -> { long t = 0; for (long i = k; i <= n; i++) t += x[(int) i] + i; return t; },
    (n, k) -> { int t = 0; for (int i = Integer.MAX_VALUE - n; i < Integer.MAX_VALUE; i++) t += i >> 3; return t; },
    // Strides, and bodies that are unrolled already
    pass((n, k) -> { for (int i = 0; i < n; i++) x[i] = s[2 * i] * s2[2 * i] + s[2 * i + 1] * c[2 * i + 1]; }),
    pass((n, k) -> { for (int i = 0; i < n; i++) { b[4 * i] = b2[4 * i + 2]; b[4 * i + 1] = (byte) i; b[4 * i + 2] = b2[4 * i]; b[4 * i + 3] = -1; } }),
    pass((n, k) -> { for (int i = 0; i < n; i++) b[i] = (byte) ((b2[3 * i] & 0xff) * 77 + (b2[3 * i + 1] & 0xff) * 150 + b2[3 * i + 2] >> 8); }),
    pass((n, k) -> { for (int i = 0; i < 2 * n; i += 2) { float re = f[i], im = f[i + 1]; f[i] = re * f2[i] - im * f2[i + 1]; f[i + 1] = re * f2[i + 1] + im * f2[i]; } }),
    pass((n, k) -> { for (int i = 0; i < n; i++) { s[3 * i] = s2[i]; s[3 * i + 1] = (short) x[2 * i]; s[3 * i + 2] = 7; } }),
    pass((n, k) -> { for (int i = 0; i < n; i += 2) x[i] = x2[i + k]; }),
    pass((n, k) -> { for (int i = k; i < n; i += 4) { x[i] += x2[i]; x[i + 1] += x2[i + 1]; x[i + 2] += x2[i + 2]; x[i + 3] += x2[i + 3]; } }),
    (n, k) -> { int t = 0; for (int i = 0; i < n; i += 3) t += s[i] * s2[i] + s[i + 1] * s2[i + 1] + s[i + 2] * s2[i + 2]; return t; },
    pass((n, k) -> { int[] y = k % 2 == 0 ? x : x2; for (int i = 0; i < n; i += 2) { int p = y[i], q = y[i + 1]; x[i + k] = p + 1; x[i + k + 1] = q + 1; } }),
    // Overlaps
    pass((n, k) -> { for (int i = 0; i < n; i++) x[i + k] = x[i] + 1; }),
    pass((n, k) -> { for (int i = 0; i < n; i++) b[i] = (byte) (b[i + k] + b[i + 1]); }),
    pass((n, k) -> { for (int i = n; i > 0; i--) s[i] = (short) (s[i + k] ^ s[i - 1]); }),
    pass((n, k) -> { int[] y = k % 2 == 0 ? x : x2; for (int i = 0; i < n; i++) { x[i + 3] = y[i]; y[i + 1] += 2; } }),
    pass((n, k) -> { int[] y = k % 2 == 0 ? x : x2; for (int i = 0; i < n; i++) x[i] += y[k] * y[n - i]; }),
    // Exits
    (n, k) -> { int i = 0; while (i < n && (x[i] & 511) != k + 3) i++; return i; },
    (n, k) -> { int t = 0; for (int i = n; i >= 0; i--) { t += s[i]; if (b[i] == k + 2) break; } return t; },
    (n, k) -> { int i = 0; for (; i < n; i++) { b2[i] = (byte) c[i]; if ((c[i] & 255) == k + 2) break; s[i]++; } return i; },
    pass((n, k) -> { int[] few = Arrays.copyOf(x2, n == 104 ? 60 : n); for (int i = 0; i < n; i++) x[i] = few[i]; }),
    // Buffers
    (n, k) -> { int t = 0; for (int i = 0; i < n; i++) DIRECT.putInt(4 * i + k, x[i]); for (int i = 0; i < n; i++) t += DIRECT.getInt(4 * i); return t; },
    (n, k) -> { long t = 0; for (int i = 0; i < n; i++) DIRECT.put(i + k, (byte) (DIRECT.get(i) + 1)); for (int i = 0; i < n; i++) t += DIRECT.getShort(2 * i); return t; },
    (n, k) -> { int t = 0; for (int i = 0; i < n; i++) HEAP.putInt(4 * i + k, x[i]); for (int i = 0; i < n; i++) t ^= HEAP.getInt(4 * i); return t; },
    // Merged accesses
    pass((n, k) -> { for (int i = 0; i < n; i++) { int v = x[i]; b[4 * i] = (byte) v; b[4 * i + 1] = (byte) (v >> 8); b[4 * i + 2] = (byte) (v >> 16); b[4 * i + 3] = (byte) (v >>> 24); } }),
    pass((n, k) -> { for (int i = 0; i < n; i++) x[i] = b[4 * i] << 24 | (b[4 * i + 1] & 0xff) << 16 | (b[4 * i + 2] & 0xff) << 8 | b[4 * i + 3] & 0xff; }),
    (n, k) -> { putLong(b, n, l[k]); putShorts(n + 9, x[k]); return getLong(b, n + 3) + getShorts(n + k); },
    (n, k) -> { byte[] few = new byte[n == 104 ? 5 : 8]; try { putLong(few, 0, l[n]); } catch (IndexOutOfBoundsException e) { few[0]++; } return Arrays.hashCode(few); },
  };

  static void putLong(byte[] to, int at, long v) {
    to[at++] = (byte) (v >> 56); to[at++] = (byte) (v >> 48); to[at++] = (byte) (v >> 40); to[at++] = (byte) (v >> 32);
    to[at++] = (byte) (v >> 24); to[at++] = (byte) (v >> 16); to[at++] = (byte) (v >> 8); to[at] = (byte) v;
  }

  static void putShorts(int at, int v) {
    b[at + 1] = (byte) (v >> 16 & 0xff); b[at] = (byte) (v >> 24);
    b2[at] = 1; b2[at + 1] = -2; b2[at + 2] = 3; b2[at + 3] = -4;
    s[at] = (short) v; s[at + 1] = (short) (v >> 16);
  }

  static long getLong(byte[] from, int at) {
    return from[at] & 0xffL | (from[at + 1] & 0xffL) << 8 | (from[at + 2] & 0xffL) << 16 | (long) (from[at + 3] & 0xff) << 24;
  }

  static int getShorts(int at) {
    return ((b[at] << 8) + (b[at + 1] & 0xff)) * ((b2[at + 1] & 0xff) << 8 | b2[at] & 0xff) ^ (c[at] | c[at + 1] << 16);
  }

  static Object[] arrays() {
    return new Object[] {b, b2, s, s2, c, x, x2, l, l2, f, f2, d, d2};
  }

  static void makeArrays() {
    b = new byte[SIZE]; b2 = new byte[SIZE]; s = new short[SIZE]; s2 = new short[SIZE]; c = new char[SIZE];
    x = new int[SIZE]; x2 = new int[SIZE]; l = new long[SIZE]; l2 = new long[SIZE];
    f = new float[SIZE]; f2 = new float[SIZE]; d = new double[SIZE]; d2 = new double[SIZE];
  }

  static long integer(Random random) {
    long[] corners = {0, -1, 1, -128, 127, 255, -32768, 65535, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE};
    return random.nextInt(8) == 0 ? corners[random.nextInt(corners.length)] : random.nextLong() >> random.nextInt(40);
  }

  static double real(Random random, int index) {
    double[] corners = {0, -0.0, 0.5, -2.5, 0x1p31, -0x1p31, 0x1p63, 1e300, 1 / 0.0, -1 / 0.0, index > 40 ? 0 / 0.0 : 0};
    return random.nextInt(3) == 0 ? corners[random.nextInt(corners.length)] : random.nextGaussian() * 1000;
  }

  static Object[] randomArrays() {
    makeArrays();
    Random r = new Random(1);
    for (int i = 0; i < SIZE; i++) {
      b[i] = (byte) integer(r); b2[i] = (byte) integer(r); s[i] = (short) integer(r); s2[i] = (short) integer(r);
      c[i] = (char) integer(r); x[i] = (int) integer(r); x2[i] = (int) integer(r); l[i] = integer(r); l2[i] = integer(r);
      f[i] = (float) real(r, i); f2[i] = (float) real(r, i); d[i] = real(r, i); d2[i] = real(r, i);
    }
    return arrays();
  }

  static Object startOf(Object array, int count) {
    Object start = java.lang.reflect.Array.newInstance(array.getClass().getComponentType(), count);
    System.arraycopy(array, 0, start, 0, count);
    return start;
  }

  /** Hashes the first elements of the arrays that have changed, and puts the original ones back. */
  static long digest(long sum, int count, Object[] originals) {
    Object[] arrays = arrays();
    for (int i = 0; i < arrays.length; i++) {
      Object start = startOf(arrays[i], count);
      if (java.util.Objects.deepEquals(start, startOf(originals[i], count))) continue;
      System.arraycopy(originals[i], 0, arrays[i], 0, count);
      sum = 31 * sum + Arrays.deepHashCode(new Object[] {start});
    }
    return sum;
  }

  static void print() {
    Object[] originals = randomArrays();
    randomArrays();
    for (int number = 0; number < LOOPS.length; number++) {
      long sum = 0;
      // The first loops are compiled for long runs or short ones by turns, and then meet every length.
      for (int i = 0; i < 70; i++) sum += LOOPS[number].run(number % 2 == 0 && i < 3 ? LONGEST : 100 - i % 2, i % 3);
      sum = digest(sum, SIZE, originals);
      for (int n = 0; n < 600; n += n < 20 ? 1 : n < 70 ? 7 : n < 130 ? 28 : 127) {
        try {
          sum = 31 * sum + LOOPS[number].run(n, n * 7 % 19);
        } catch (IndexOutOfBoundsException e) {
          sum++;
        }
        sum = digest(sum, 4 * n + 70, originals);
      }
      System.out.println(number + ": " + sum);
    }
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      print();
      return;
    }
    String options = "-Xjit:count=1,sync,verify -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,VectorLoops::*"
        + " -XX:CompileCommand=dontinline,VectorLoops::lambda*";
    SameOutput.asInterpreted(VectorLoops.class, options, options + " -XX:UseAVX=2", options + " -XX:MaxVectorSize=16");
  }
}
