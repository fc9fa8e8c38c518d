// modes: default
// other-jdks: slow
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/** A loader that stays alive keeps nothing of the classes that it fails to define or link. */
public class FailedDefinitions implements Opcodes {
  static final MemoryPoolMXBean METADATA = ManagementFactory.getMemoryPoolMXBeans().stream()
      .filter(pool -> pool.getName().equals("Metaspace")).findAny().get();

  /** Of about 40 KB, and a little larger each round. */
  static byte[] bulky(String name, String superName, int round) {
    return new Forge().add(V17, name, superName, writer -> {
      for (int i = 0; i < 4; i++) writer.visitField(0, round + "_" + i + "x".repeat(10_000 + round), "I", null, null);
    }).files.get(name);
  }

  static void leavesNothing(String what, IntConsumer attempt) {
    long before = METADATA.getUsage().getUsed();
    for (int batch = 0; batch < 6; batch++) {
      IntStream.range(batch * 200, batch * 200 + 200).parallel().forEach(attempt);
      System.gc();
    }
    long growth = METADATA.getUsage().getUsed() - before;
    Check.that(growth < 24 << 20, what + " left " + growth + " bytes");
  }

  public static void main(String[] args) throws Exception {
    Forge loader = new Forge();
    leavesNothing("a truncated file", round -> Check.thrown(ClassFormatError.class, () -> {
      byte[] whole = bulky("Cut", "java/lang/Object", round);
      loader.define(java.util.Arrays.copyOf(whole, whole.length - 1));
    }));
    leavesNothing("a final superclass", round -> Check.thrown(IncompatibleClassChangeError.class,
        () -> loader.define(bulky("p" + round + "x".repeat(30_000) + "/Sub", "java/lang/String", round))));
    loader.define(bulky("Twice", "java/lang/Object", 0));
    leavesNothing("a duplicate", round -> Check.thrown(LinkageError.class, () -> loader.define(bulky("Twice", "java/lang/Object", round))));

    loader.add(V1_4, "IllTyped", "java/lang/Object", writer -> Forge.method(writer, ACC_STATIC, "m", "()V", 1, 301, code -> {
      Label subroutine = new Label();
      code.visitJumpInsn(JSR, subroutine);
      code.visitLabel(subroutine);
      code.visitInsn(IADD);
      for (int i = 0; i < 2500; i++) code.visitIincInsn(300, 1);
      code.visitInsn(RETURN);
    }));
    leavesNothing("verification", round -> Check.thrown(VerifyError.class, () -> Class.forName("IllTyped", true, loader)));

    // The memory that was given back serves a class that works.
    Check.equal(4, loader.define(bulky("Sound", "java/lang/Object", 1)).getDeclaredFields().length);
  }
}
