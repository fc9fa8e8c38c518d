// modes: default
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Checksums, digests, ciphers, powers and Base64 give the same in compiled code as the JDK's own code does interpreted. */
public class LibraryHelpers {
  static final Random RANDOM = new Random(1);

  static void print(String what, byte[] bytes) {
    System.out.println(what + " " + bytes.length + " " + Arrays.hashCode(bytes));
  }

  static void checksums(byte[] data, int start) {
    ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
    for (Checksum sum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
      sum.update(data, start, data.length - start);
      sum.update(direct.position(start));
      System.out.println(sum.getClass() + " " + sum.getValue());
    }
  }

  static void digests(byte[] data, int start) throws Exception {
    for (String name : new String[] {"SHA-1", "SHA-224", "SHA-256"}) {
      MessageDigest digest = MessageDigest.getInstance(name);
      digest.update(data, start, data.length - start);
      print(name, digest.digest());
    }
  }

  static void ciphers(byte[] data, int start) throws Exception {
    byte[] secret = new byte[16 + 8 * RANDOM.nextInt(3)];
    RANDOM.nextBytes(secret);
    SecretKeySpec key = new SecretKeySpec(secret, "AES");
    for (boolean galois : new boolean[] {false, true}) {
      var parameters = galois ? new GCMParameterSpec(128, secret, 0, 12) : new IvParameterSpec(secret, 0, 16);
      Cipher cipher = Cipher.getInstance(galois ? "AES/GCM/NoPadding" : "AES/CBC/PKCS5Padding");
      cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
      byte[] hidden = cipher.doFinal(data, start, data.length - start);
      print("encrypted", hidden);
      cipher.init(Cipher.DECRYPT_MODE, key, parameters);
      Check.equal(Arrays.copyOfRange(data, start, data.length), cipher.doFinal(hidden));
    }
    // In two parts and in place, with a counter that carries into its upper half.
    byte[] counter = Arrays.copyOf(secret, 16);
    Arrays.fill(counter, 7, 15, (byte) -1);
    Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
    cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter));
    byte[] text = data.clone();
    cipher.update(text, 0, start, text, 0);
    cipher.doFinal(text, start, text.length - start, text, start);
    print("streamed", text);
  }

  static void base64(byte[] data, Base64.Encoder encoder, Base64.Decoder decoder) {
    byte[] text = encoder.encode(data);
    print("encoded", text);
    Check.equal(data, decoder.decode(text));
    if (text.length == 0) return;
    text[RANDOM.nextInt(text.length)] = (byte) RANDOM.nextInt();
    byte[] target = new byte[data.length + 40];
    Arrays.fill(target, (byte) 7);
    try {
      decoder.decode(text, target);
    } catch (IllegalArgumentException e) {
      System.out.println(e);
    }
    print("damaged", target);
  }

  static void printAll() throws Exception {
    for (int round = 0; round < 300; round++) {
      byte[] data = new byte[round < 150 ? round : RANDOM.nextInt(2000)];
      RANDOM.nextBytes(data);
      int start = RANDOM.nextInt(Math.min(data.length, 9) + 1);
      checksums(data, start);
      digests(data, start);
      ciphers(data, start);
      base64(data, Base64.getEncoder(), Base64.getDecoder());
      base64(data, Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder());
      base64(data, Base64.getMimeEncoder(), Base64.getMimeDecoder());
      BigInteger modulus = new BigInteger(round * 5 + 2, RANDOM).setBit(0).setBit(1);
      print("power", new BigInteger(1, data).modPow(new BigInteger(40, RANDOM), modulus).toByteArray());
      char[] chars = (new String(data, StandardCharsets.ISO_8859_1) + "\u20ac!").toCharArray();
      print("latin", StandardCharsets.ISO_8859_1.encode(java.nio.CharBuffer.wrap(chars)).array());
    }
    byte[] heaviest = new byte[100_000];
    Arrays.fill(heaviest, (byte) 255);
    checksums(heaviest, 0);
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      printAll();
      return;
    }
    Launch expected = Launch.vm("-Xint", "-cp", Launch.CLASSES, "LibraryHelpers", "print");
    Check.equal("", expected.err());
    Launch compiled = Launch.vm("-Xjit:count=2,sync", "-cp", Launch.CLASSES, "LibraryHelpers", "print");
    Check.equal("", compiled.err());
    var lines = compiled.out().lines().iterator();
    expected.out().lines().forEach(line -> Check.equal(line, lines.next()));
  }
}
