// modes: default
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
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

/** Checksums, digests, ciphers, big integers and Base64 give the same in compiled code as in the JDK's own code. */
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
    for (String name : new String[] {"MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512", "SHA3-256"}) {
      MessageDigest digest = MessageDigest.getInstance(name);
      digest.update(data, start, data.length - start);
      print(name, digest.digest());
    }
  }

  static void roundTrip(String name, SecretKeySpec key, AlgorithmParameterSpec parameters, byte[] data, int start)
      throws Exception {
    Cipher cipher = Cipher.getInstance(name);
    cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
    byte[] hidden = new byte[cipher.getOutputSize(data.length - start)];
    int middle = start + RANDOM.nextInt(data.length - start + 1);
    int done = cipher.update(data, start, middle - start, hidden);
    cipher.doFinal(data, middle, data.length - middle, hidden, done);
    print(name, hidden);
    cipher = Cipher.getInstance(name);
    cipher.init(Cipher.DECRYPT_MODE, key, parameters);
    Check.equal(Arrays.copyOfRange(data, start, data.length), cipher.doFinal(hidden));
  }

  static void bigIntegers(int bits) {
    // Numbers that are all ones make every carry.
    BigInteger x = RANDOM.nextInt(4) == 0 ? BigInteger.ONE.shiftLeft(2 * bits).subtract(BigInteger.ONE)
        : new BigInteger(2 * bits, RANDOM);
    BigInteger y = new BigInteger(1 + RANDOM.nextInt(2 * bits), RANDOM).setBit(0).setBit(1);
    int distance = RANDOM.nextInt(70);
    for (BigInteger result : new BigInteger[] {x.multiply(y), x.multiply(x), x.divide(y), x.mod(y),
        x.shiftLeft(distance), x.shiftRight(bits).multiply(y.shiftRight(bits)).gcd(y.shiftRight(bits).shiftLeft(distance)),
        x.gcd(x.shiftRight(1)), x.shiftRight(distance), x.modPow(new BigInteger(20, RANDOM), y)}) {
      print("big", result.toByteArray());
    }
  }

  static void ciphers(byte[] data, int start) throws Exception {
    byte[] secret = new byte[16 + 8 * RANDOM.nextInt(3)];
    RANDOM.nextBytes(secret);
    SecretKeySpec key = new SecretKeySpec(secret, "AES");
    roundTrip("AES/ECB/PKCS5Padding", key, null, data, start);
    roundTrip("AES/CBC/PKCS5Padding", key, new IvParameterSpec(secret, 0, 16), data, start);
    roundTrip("AES/GCM/NoPadding", key, new GCMParameterSpec(128, secret, 0, 12), data, start);
    roundTrip("DES/CBC/PKCS5Padding", new SecretKeySpec(secret, 0, 8, "DES"), new IvParameterSpec(secret, 0, 8),
        Arrays.copyOf(data, 20), start);
    roundTrip("ChaCha20-Poly1305", new SecretKeySpec(Arrays.copyOf(secret, 32), "ChaCha20"),
        new IvParameterSpec(secret, 0, 12), data, start);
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
    for (int round = 0; round < 220; round++) {
      byte[] data = new byte[round < 150 ? round : RANDOM.nextInt(2000)];
      RANDOM.nextBytes(data);
      int start = RANDOM.nextInt(Math.min(data.length, 9) + 1);
      checksums(data, start);
      digests(data, start);
      ciphers(data, start);
      base64(data, Base64.getEncoder(), Base64.getDecoder());
      base64(data, Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder());
      base64(data, Base64.getMimeEncoder(), Base64.getMimeDecoder());
      bigIntegers(round * 5 + 1);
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
    SameOutput.asInterpreted(LibraryHelpers.class, "-Xjit:count=2,sync", "-Xjit:count=2,sync,tier=1 -XX:UseAVX=2",
        "-Xjit:count=20,no-libraries");
  }
}
