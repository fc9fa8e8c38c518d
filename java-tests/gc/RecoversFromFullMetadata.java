// modes: default
// other-jdks: slow
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;

/** The space that dead loaders leave serves classes of any size, even once all of it has been full. */
public class RecoversFromFullMetadata {
  static byte[] classOfSize(int kilobytes) {
    return new Forge().add(Opcodes.V17, "Padded", "java/lang/Object", writer -> {
      for (int i = 0; i < kilobytes; i++) writer.newUTF8(i + "x".repeat(1000));
    }).files.get("Padded");
  }

  public static void main(String[] args) {
    byte[] small = classOfSize(260);
    byte[] large = classOfSize(2000);
    List<Class<?>> kept = new ArrayList<>();
    Error full = Check.thrown(OutOfMemoryError.class, () -> {
      while (true) kept.add(new Forge().define(small));
    });
    Check.equal("Metaspace", full.getMessage());
    // Classes that only a soft reference holds give way too.
    SoftReference<Object> cache = new SoftReference<>(new ArrayList<>(kept));
    kept.clear();
    for (int i = 0; i < 50; i++) kept.add(new Forge().define(large));
    Check.equal(null, cache.get());
    Check.that(ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() < 300 << 20, "the rest is free");
  }
}
