// options: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// modes: default int
// other-jdks: slow
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/** Extreme class files work, or end in a Java error that names the limit. */
public class ClassLimits implements Opcodes {
  static void deepHierarchy() throws Exception {
    Forge forge = new Forge().add(V17, "C0", "java/lang/Object", w -> {});
    for (int i = 1; i < 5000; i++) forge.add(V17, "C" + i, "C" + (i - 1), w -> {});
    Check.thrown(StackOverflowError.class, () -> forge.loadClass("C4999"));
    for (int i = 0; i < 4096; i++) Class.forName("C" + i, true, forge);
    Object deepest = forge.loadClass("C4095").getConstructor().newInstance();
    Check.that(forge.loadClass("C2000").isInstance(deepest), "an instance of a distant superclass");
    Check.contains(Check.thrown(LinkageError.class, () -> forge.loadClass("C4096")).getMessage(), "4096 superclasses");
  }

  // There are 2^40 paths from the class to the top.
  static void latticeOfInterfaces() throws Throwable {
    Forge forge = new Forge();
    for (int level = 0; level <= 40; level++) {
      for (String side : new String[] {"A", "B"}) {
        ClassWriter writer = new ClassWriter(0);
        int access = level == 40 ? ACC_PUBLIC : ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
        String[] above = level == 0 ? null : new String[] {"A" + (level - 1), "B" + (level - 1)};
        writer.visit(V17, access, side + level, null, "java/lang/Object", above);
        Forge.method(writer, ACC_PUBLIC | ACC_STATIC, "run", "()I", 1, 0, code -> {
          code.visitFieldInsn(GETSTATIC, "A40", "absent", "I");
          code.visitInsn(IRETURN);
        });
        forge.files.put(side + level, writer.toByteArray());
      }
    }
    Check.thrown(NoSuchFieldError.class, () -> forge.call("A40"));
  }

  static void nestedAnnotations() throws Exception {
    Class<?> type = new Forge().add(V17, "T", "java/lang/Object", writer -> {
      AnnotationVisitor annotation = writer.visitAnnotation("Ljava/lang/Deprecated;", true);
      for (int i = 0; i < 200_000; i++) {
        AnnotationVisitor inner = annotation.visitAnnotation("since", "Ljava/lang/Deprecated;");
        annotation.visitEnd();
        annotation = inner;
      }
      annotation.visitEnd();
    }).loadClass("T");
    Check.thrown(StackOverflowError.class, type::getAnnotations);
  }

  static void hugeFrames() throws Throwable {
    Check.equal(1, Forge.run(V17, 534, 65000, code -> Forge.emit(code, ICONST_1, IRETURN)));
    Check.equal(1, Forge.run(V17, 65535, 65535, code -> Forge.emit(code, ICONST_1, IRETURN)));
    for (int version : new int[] {V1_4, V17}) {
      Check.equal(3 + 40 + 500 + 4, Forge.run(version, 4, 65535, code -> {
        code.visitLdcInsn(3L);
        code.visitVarInsn(LSTORE, 255);
        code.visitLdcInsn(40L);
        code.visitVarInsn(LSTORE, 65533);
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ISTORE, 65532);
        code.visitIincInsn(65532, 500);
        code.visitInsn(ICONST_4);
        code.visitIntInsn(NEWARRAY, T_INT);
        code.visitVarInsn(ASTORE, 30000);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
        code.visitVarInsn(LLOAD, 255);
        code.visitVarInsn(LLOAD, 65533);
        Forge.emit(code, LADD, L2I);
        code.visitVarInsn(ILOAD, 65532);
        code.visitVarInsn(ALOAD, 30000);
        Forge.emit(code, ARRAYLENGTH, IADD, IADD, IRETURN);
      }));
    }
    Check.contains(Check.thrown(NullPointerException.class, () -> Forge.run(V17, 1, 65535, code -> {
      code.visitInsn(ACONST_NULL);
      code.visitVarInsn(ASTORE, 65534);
      code.visitVarInsn(ALOAD, 65534);
      Forge.emit(code, ARRAYLENGTH, IRETURN);
    })).getMessage(), "<local65534>");
    Check.contains(Check.thrown(LinkageError.class, () -> Forge.run(V17, 65535, 10, code -> {
      code.visitInsn(LCONST_0);
      for (int i = 1; i < 32767; i++) code.visitInsn(DUP2);
      Forge.emit(code, ICONST_1, IRETURN);
    })).getMessage(), "more than 65534 slots");
    Check.contains(Check.thrown(VerifyError.class, () -> Forge.run(V1_4, 1, 60001, code -> {
      code.visitInsn(ICONST_0);
      code.visitVarInsn(ISTORE, 60000);
      for (int i = 0; i < 20_000; i++) {
        Label next = new Label();
        code.visitJumpInsn(GOTO, next);
        code.visitLabel(next);
      }
      Forge.emit(code, ICONST_1, IRETURN);
    })).getMessage(), "too complex");
  }

  // Only the JDK's own loaders may try.
  static void secondRoot() {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, ACC_PUBLIC, "java/lang/Object", null, null, null);
    byte[] file = writer.toByteArray();
    Check.contains(Check.thrown(LinkageError.class, () -> jdk.internal.misc.Unsafe.getUnsafe()
        .defineClass(null, file, 0, file.length, ClassLoader.getPlatformClassLoader(), null)).getMessage(), "without a superclass");
  }

  public static void main(String[] args) throws Throwable {
    deepHierarchy();
    latticeOfInterfaces();
    nestedAnnotations();
    hugeFrames();
    secondRoot();
  }
}
