import java.io.InputStream;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntSupplier;

/** Whatever is done to a class file, defining and linking it gives a class or a LinkageError. */
public class DamagedClassFiles {
  record Sample(long wide, String text) {
    static final double RATIO = 1.5;

    int work(int[] values) {
      IntSupplier first = () -> values[0];
      try {
        for (int value : values) if (value > wide) return switch (value) { case 1, 2 -> 3; case 90 -> 4; default -> 5; };
      } catch (RuntimeException e) {
        synchronized (this) { return (text + RATIO).length(); }
      }
      return first.getAsInt();
    }
  }

  static boolean links(byte[] bytes) {
    try {
      return new Forge().define(bytes).getDeclaredConstructors() != null;
    } catch (LinkageError | SecurityException refused) {
      return false;
    }
  }

  public static void main(String[] args) throws Exception {
    byte[] intact;
    try (InputStream in = Sample.class.getResourceAsStream("DamagedClassFiles$Sample.class")) {
      intact = in.readAllBytes();
    }
    Check.that(links(intact), "the sample links");
    for (int length = 0; length < intact.length; length += 7) {
      byte[] cut = Arrays.copyOf(intact, length);
      Check.contains(Check.thrown(ClassFormatError.class, () -> new Forge().define(cut)).getMessage(), "Truncated");
    }
    Random random = new Random(1);
    int rounds = args.length == 0 ? 4000 : Integer.parseInt(args[0]);
    int accepted = 0;
    for (int round = 0; round < rounds; round++) {
      byte[] damaged = intact.clone();
      if (round % 2 == 0) damaged[7] = (byte) (round % 4 == 0 ? 55 : 61);
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        damaged[random.nextInt(damaged.length)] += (byte) (random.nextBoolean() ? random.nextInt(5) - 2 : random.nextInt());
      }
      if (links(damaged)) accepted++;
    }
    Check.that(accepted > 0 && accepted < rounds, "some damage is harmless, and some is refused");
  }
}
