// options: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// modes: default
import jdk.internal.misc.Unsafe;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** Padding keeps what is marked as contended away from other fields. */
public class ContendedFields implements Opcodes {
  static final String CONTENDED = "Ljdk/internal/vm/annotation/Contended;";

  static void contended(ClassWriter writer, String name, String descriptor, String group) {
    AnnotationVisitor mark = writer.visitField(ACC_PUBLIC, name, descriptor, null, null).visitAnnotation(CONTENDED, true);
    if (group != null) mark.visit("value", group);
    mark.visitEnd();
  }

  static long offset(Class<?> type, String field) {
    return Unsafe.getUnsafe().objectFieldOffset(type, field);
  }

  static void checkGap(int padding, long first, long second) {
    long gap = Math.abs(first - second);
    Check.that(padding == 0 ? gap < 64 : gap >= padding, "a gap of " + gap + " for a padding of " + padding);
  }

  static void checkLayouts(int inJdk, int inProgram) throws Exception {
    checkGap(inJdk, 0, offset(Class.forName("java.util.concurrent.atomic.Striped64$Cell"), "value"));
    // Later releases do not mark these fields.
    if (Check.RELEASE == 17) {
      long seed = offset(Thread.class, "threadLocalRandomSeed");
      checkGap(0, seed, offset(Thread.class, "threadLocalRandomProbe"));
      if (inJdk > 0) checkGap(inJdk, seed, offset(Thread.class, "uncaughtExceptionHandler"));
    }

    Forge forge = new Forge().add(V17, "Fields", "java/lang/Object", writer -> {
      writer.visitField(0, "plain", "B", null, null);
      contended(writer, "alone", "I", null);
      contended(writer, "unnamed", "I", "");
      contended(writer, "left", "B", "pair");
      contended(writer, "right", "Ljava/lang/Object;", "pair");
    }).add(V17, "Child", "Fields", writer -> writer.visitField(0, "added", "B", null, null))
        .add(V17, "Whole", "Child", writer -> {
          writer.visitAnnotation(CONTENDED, true).visitEnd();
          writer.visitField(0, "own", "B", null, null);
        });
    Class<?> fields = forge.loadClass("Fields");
    Class<?> whole = forge.loadClass("Whole");
    long[] apart = {offset(fields, "plain"), offset(fields, "alone"), offset(fields, "unnamed"), offset(fields, "right"),
        offset(forge.loadClass("Child"), "added"), offset(whole, "own")};
    for (int i = 0; i < apart.length; i++) {
      for (int j = 0; j < i; j++) checkGap(inProgram, apart[i], apart[j]);
    }
    checkGap(0, offset(fields, "left"), offset(fields, "right"));
    Object instance = whole.getConstructor().newInstance();
    fields.getField("right").set(instance, new StringBuilder("kept"));
    System.gc();
    Check.equal("kept", fields.getField("right").get(instance).toString());
  }

  static void with(String option, int inJdk, int inProgram) throws Exception {
    Launch.vm("--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED", "-XX:-RestrictContended", option, "-cp", Launch.CLASSES,
        "ContendedFields", "" + inJdk, "" + inProgram).prints("");
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      checkLayouts(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
      return;
    }
    checkLayouts(128, 0);
    with("-XX:+EnableContended", 128, 128);
    with("-XX:ContendedPaddingWidth=256", 256, 256);
    with("-XX:-EnableContended", 0, 0);
    Launch.vm("-XX:ContendedPaddingWidth=9", "-version").fails(1, "must be a multiple of 8");
  }
}
