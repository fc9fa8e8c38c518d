// since: 21
// modes: jit
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/** The compiler's hashing, searching and counting of arrays agree with plain loops, at every length near a vector's. */
public class ArrayHashes {
  static int hash(int initial, int length, IntUnaryOperator element) {
    int hash = initial;
    for (int i = 0; i < length; i++) hash = 31 * hash + element.applyAsInt(i);
    return hash;
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    for (int length = 0; length < 200; length++) {
      int[] ints = random.ints(length).toArray();
      byte[] bytes = new byte[length];
      short[] shorts = new short[length];
      char[] chars = new char[length];
      for (int i = 0; i < length; i++) {
        bytes[i] = (byte) ints[i];
        shorts[i] = (short) ints[i];
        chars[i] = (char) ints[i];
      }
      Check.equal(hash(1, length, i -> ints[i]), Arrays.hashCode(ints));
      Check.equal(hash(1, length, i -> bytes[i]), Arrays.hashCode(bytes));
      Check.equal(hash(1, length, i -> shorts[i]), Arrays.hashCode(shorts));
      Check.equal(hash(1, length, i -> chars[i]), Arrays.hashCode(chars));
      Check.equal(hash(0, length, i -> chars[i]), new String(chars).hashCode());
      Check.equal(hash(0, length, i -> bytes[i] & 0xff), new String(bytes, StandardCharsets.ISO_8859_1).hashCode());

      String text = "a".repeat(length) + "\u00e9" + "b".repeat(length % 40);
      Check.equal(text, new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8));
      Check.equal(length, text.indexOf('\u00e9', length / 2));
      Check.equal(-1, text.indexOf('\u00e9', 0, length));
      Check.equal(text + "\u20ac", new String((text + "\u20ac").toCharArray()));
    }
  }
}
