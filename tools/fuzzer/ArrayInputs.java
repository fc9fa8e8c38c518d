import java.util.Arrays;

/** The inputs of numeric programs. Late ones are null, short, aliased or of another class. */
public abstract class ArrayInputs extends Harness {
  public int[] ints, otherInts;
  public long[] longs;
  public byte[] bytes;
  public short[] shorts;
  public char[] chars;
  public float[] floats;
  public double[] doubles;
  public Object[] objects;

  private int length() {
    return late == 7 ? next() & 63 : 70 + (next() & 15);
  }

  @Override
  public final void makeInputs() {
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

  @Override
  public final void mixInputs() {
    mix(Arrays.hashCode(ints) + 31L * Arrays.hashCode(otherInts) + Arrays.hashCode(longs));
    mix(Arrays.hashCode(bytes) + 31L * Arrays.hashCode(shorts) + Arrays.hashCode(chars));
    mix(Arrays.hashCode(floats) + 31L * Arrays.hashCode(doubles) + Arrays.hashCode(objects));
  }
}
