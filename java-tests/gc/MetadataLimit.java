// options: -XX:MaxMetaspaceSize=8m
// modes: default
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;

/** -XX:MaxMetaspaceSize stops a leak of classes, and no program whose classes die. */
public class MetadataLimit {
  static final int LIMIT = 8 << 20;
  static final int CLASS_BYTES = 50_000;

  public static void main(String[] args) {
    MemoryPoolMXBean pool = ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(each -> each.getName().matches("class metadata|Metaspace")).findAny().get();
    Check.equal((long) LIMIT, pool.getUsage().getMax());
    byte[] bytes = new Forge().add(Opcodes.V17, "Padded", "java/lang/Object", writer -> {
      for (int i = 0; i < CLASS_BYTES / 100; i++) writer.visitField(0, "f" + i + "x".repeat(90), "I", null, null);
    }).files.get("Padded");
    for (int i = 0; i < 4 * LIMIT / CLASS_BYTES; i++) new Forge().define(bytes);

    List<Class<?>> kept = new ArrayList<>();
    Error full = Check.thrown(OutOfMemoryError.class, () -> {
      while (kept.size() < 10_000) kept.add(new Forge().define(bytes));
    });
    int count = kept.size();
    kept.clear();
    Check.equal("Metaspace", full.getMessage());
    Check.that(count > LIMIT / CLASS_BYTES / 4, "classes are refused only near the limit");
    new Forge().define(bytes);
  }
}
