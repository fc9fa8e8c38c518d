import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** What generated programs inherit: their inputs and their checksum. `main` runs the classes that it is given. */
public abstract class Harness {
  static final int ROUNDS = 480;
  /** Until this round inputs are tame, so that the compiler speculates on what later turns out false. */
  static final int TAME_ROUNDS = 200;

  private static final long[] CORNERS = {
    0, 1, -1, 127, -128, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE
  };

  long checksum;
  /** Zero while inputs are tame; then 0 to 7. */
  int late;

  int[] ints, otherInts;
  long[] longs;
  byte[] bytes;
  short[] shorts;
  char[] chars;
  float[] floats;
  double[] doubles;
  Object[] objects;
  private long random = 1;

  abstract void round(int x, long y);

  final void mix(long value) {
    checksum = (checksum ^ value ^ checksum >>> 29) * 0x9E3779B97F4A7C15L;
  }

  final void mix(double value) {
    mix(Double.doubleToLongBits(value));
  }

  final void caught(RuntimeException exception) {
    mix(exception.getClass().getName().length());
  }

  private int next() {
    random = random * 6364136223846793005L + 1442695040888963407L;
    return (int) (random >> 32);
  }

  private int length() {
    return late == 7 ? next() & 63 : 70 + (next() & 15);
  }

  private void makeArrays() {
    ints = new int[length()];
    otherInts = late == 3 || late == 4 ? ints : late == 6 ? null : new int[length()];
    longs = new long[length()];
    bytes = new byte[length()];
    shorts = new short[length()];
    chars = new char[length()];
    floats = new float[length()];
    doubles = new double[length()];
    objects = late == 5 ? new String[length()] : new Object[length()];
    for (int i = 0; i < ints.length; i++) ints[i] = next() >> i;
    for (int i = 0; i < longs.length; i++) longs[i] = (long) next() << i;
    for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) next();
    for (int i = 0; i < shorts.length; i++) shorts[i] = (short) next();
    for (int i = 0; i < chars.length; i++) chars[i] = (char) next();
    for (int i = 0; i < floats.length; i++) floats[i] = next() / 4096f;
    for (int i = 0; i < doubles.length; i++) doubles[i] = next() / 1000.0;
  }

  private void mixArrays() {
    mix(Arrays.hashCode(ints) + 31L * Arrays.hashCode(otherInts) + Arrays.hashCode(longs));
    mix(Arrays.hashCode(bytes) + 31L * Arrays.hashCode(shorts) + Arrays.hashCode(chars));
    mix(Arrays.hashCode(floats) + 31L * Arrays.hashCode(doubles) + Arrays.hashCode(objects));
  }

  private long input() {
    return late > 1 && next() < 0 ? CORNERS[(next() >>> 1) % CORNERS.length] : next() >> (next() & 31);
  }

  private long run() {
    for (int i = 0; i < ROUNDS; i++) {
      if (i % 10 == 0) {
        late = i < TAME_ROUNDS ? 0 : i / 10 % 8;
        makeArrays();
      }
      try {
        round((int) input(), input());
      } catch (RuntimeException e) {
        caught(e);
      }
      if (i % 10 == 9) mixArrays();
    }
    return checksum;
  }

  /** With the property `threads`, programs run side by side, so that each meets the safepoints of the others. */
  public static void main(String[] names) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(Integer.getInteger("threads", 1));
    List<Future<Long>> checksums = new ArrayList<>();
    for (String name : names) {
      checksums.add(pool.submit(() -> ((Harness) Class.forName(name).getDeclaredConstructor().newInstance()).run()));
    }
    pool.shutdown();
    for (Future<Long> checksum : checksums) System.out.println(Long.toHexString(checksum.get()));
  }
}
