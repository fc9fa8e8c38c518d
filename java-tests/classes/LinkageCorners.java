import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;
import org.objectweb.asm.Attribute;
import org.objectweb.asm.ByteVector;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** The errors of failed initialisers, of constants that cannot be resolved, and of code that javac would not write. */
public class LinkageCorners implements Opcodes {
  static final String OBJECT = "java/lang/Object";

  static class Broken {
    static int value = Integer.parseInt("x");
  }

  interface Unfinished {
    void run();
  }

  static void fails(Class<? extends Throwable> expected, int version, Consumer<MethodVisitor> body) {
    Check.equal(expected, Check.thrown(expected, () -> Forge.run(version, 3, 1, code -> {
      body.accept(code);
      Forge.emit(code, ICONST_0, IRETURN);
    })).getClass());
  }

  static void failedInitializer() {
    Check.thrown(ExceptionInInitializerError.class, () -> Broken.value++);
    Throwable cause = Check.thrown(NoClassDefFoundError.class, () -> Broken.value++).getCause();
    Check.equal("java.lang.ExceptionInInitializerError: Exception java.lang.NumberFormatException: "
        + "For input string: \"x\" [in thread \"main\"]", cause.toString());
    Check.equal("forInputString", cause.getStackTrace()[0].getMethodName());
  }

  static void constants() {
    fails(NoSuchMethodError.class, V17, code -> code.visitLdcInsn(new Handle(H_INVOKESTATIC, OBJECT, "absent", "(LGone;)V", false)));
    fails(NoSuchFieldError.class, V17, code -> code.visitLdcInsn(new Handle(H_GETSTATIC, OBJECT, "absent", "LGone;", false)));
    fails(IncompatibleClassChangeError.class, V17,
        code -> code.visitLdcInsn(new Handle(H_INVOKESTATIC, OBJECT, "hashCode", "()I", false)));
    fails(IncompatibleClassChangeError.class, V17,
        code -> code.visitLdcInsn(new Handle(H_INVOKESPECIAL, "java/util/Iterator", "remove", "()V", true)));
    fails(ClassFormatError.class, V17,
        code -> code.visitLdcInsn(new Handle(H_INVOKESTATIC, "java/util/List", "<clinit>", "()V", true)));
    fails(IllegalAccessError.class, V17, code -> code.visitLdcInsn(Type.getType("(Ljava/lang/AbstractStringBuilder;)V")));
    Check.thrown(IllegalAccessException.class, () -> MethodHandles.privateLookupIn(Unfinished.class, MethodHandles.lookup())
        .findSpecial(Unfinished.class, "run", MethodType.methodType(void.class), Unfinished.class));
  }

  static void constructsTwice(MethodVisitor code) {
    Label made = new Label(), start = new Label(), handler = new Label(), done = new Label();
    code.visitTryCatchBlock(start, done, handler, null);
    code.visitLabel(made);
    code.visitTypeInsn(NEW, OBJECT);
    code.visitInsn(DUP);
    code.visitVarInsn(ASTORE, 0);
    code.visitLabel(start);
    code.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
    code.visitLabel(done);
    Forge.emit(code, ICONST_0, IRETURN);
    code.visitLabel(handler);
    code.visitFrame(F_NEW, 1, new Object[] {made}, 1, new Object[] {"java/lang/Throwable"});
    code.visitVarInsn(ALOAD, 0);
    code.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
  }

  static void instructions() {
    fails(VerifyError.class, V17, LinkageCorners::constructsTwice);
    fails(VerifyError.class, V1_5, LinkageCorners::constructsTwice);
    fails(IllegalAccessError.class, V17, code -> code.visitTypeInsn(NEW, "java/lang/Class"));
    fails(IllegalMonitorStateException.class, V17, code -> {
      code.visitLdcInsn("lock");
      code.visitInsn(MONITORENTER);
    });
    Check.that(!Thread.holdsLock("lock"), "the lock was released");
    Consumer<MethodVisitor> runsAnArray = code -> {
      code.visitInsn(ICONST_0);
      code.visitIntInsn(NEWARRAY, T_INT);
      code.visitMethodInsn(INVOKEINTERFACE, "java/lang/Runnable", "run", "()V", true);
    };
    fails(VerifyError.class, V17, runsAnArray);
    fails(IncompatibleClassChangeError.class, V1_5, runsAnArray);
  }

  static void uninitializedObjectsInOldClasses() {
    fails(VerifyError.class, V1_5, code -> {
      code.visitTypeInsn(NEW, OBJECT);
      Forge.emit(code, DUP, MONITORENTER, MONITOREXIT);
    });
    fails(VerifyError.class, V1_5, code -> {
      Label next = new Label();
      code.visitTypeInsn(NEW, OBJECT);
      code.visitInsn(DUP);
      code.visitJumpInsn(IF_ACMPEQ, next);
      code.visitLabel(next);
    });
  }

  static void initializerWithArguments() throws Exception {
    Consumer<ClassWriter> declares = w -> Forge.method(w, ACC_STATIC, "<clinit>", "(I)V", 1, 1, code -> Forge.emit(code, ACONST_NULL, ATHROW));
    Class.forName("T", true, new Forge().add(V1_6, "T", OBJECT, declares));
    Check.thrown(ClassFormatError.class, () -> new Forge().add(V1_7, "T", OBJECT, declares).loadClass("T"));
    Check.thrown(ClassFormatError.class, () -> new Forge().add(V1_7, "T", OBJECT, w -> w.newNameType("<clinit>", "(I)V")).loadClass("T"));
  }

  static final StringBuilder initialized = new StringBuilder();

  interface WithPrivateBody {
    Object MARK = initialized.append("private ");

    private void unused() {}
  }

  interface WithStaticBody {
    Object MARK = initialized.append("static ");

    static void unused() {}
  }

  static void interfacesInitializedWithTheirClass() {
    class Both implements WithStaticBody, WithPrivateBody {}
    new Both();
    Check.equal("private ", initialized.toString());
  }

  static void attributes() {
    Check.thrown(ClassFormatError.class, () -> new Forge()
        .add(V17, "T", OBJECT, w -> w.visitInnerClass("T$1", null, null, ACC_ABSTRACT | ACC_FINAL)).loadClass("T"));
    fails(ClassFormatError.class, V17, code -> {
      Label start = new Label();
      code.visitLabel(start);
      for (int i = 0; i < 2; i++) code.visitLocalVariable("twin", "I", null, start, start, 0);
    });
  }

  // Nothing checks such an attribute, so nothing may read it.
  static void attributesNewerThanTheirClass() throws Exception {
    Class<?> old = new Forge().add(V1_4, "T", OBJECT, writer -> {
      for (String name : new String[] {"EnclosingMethod", "NestHost", "NestMembers", "PermittedSubclasses"}) {
        writer.visitAttribute(new Attribute(name) {
          @Override
          protected ByteVector write(ClassWriter w, byte[] code, int length, int stack, int locals) {
            return new ByteVector().putInt(-1);
          }
        });
      }
    }).loadClass("T");
    Check.equal(null, old.getEnclosingMethod());
    Check.equal(1, old.getNestMembers().length);
    Check.that(!old.isSealed(), "it is not sealed");
  }

  public static void main(String[] args) throws Exception {
    failedInitializer();
    constants();
    instructions();
    uninitializedObjectsInOldClasses();
    initializerWithArguments();
    interfacesInitializedWithTheirClass();
    attributes();
    attributesNewerThanTheirClass();
    Check.thrown(NegativeArraySizeException.class, () -> java.lang.reflect.Array.newInstance(void.class, -1));
    Check.equal(null, LinkageCorners[].class.getProtectionDomain().getCodeSource());
  }
}
