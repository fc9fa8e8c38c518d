import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** A use that has failed to link fails again with a new error like the first, and keeps no caller alive. */
public class SavedErrors implements Opcodes {
  static final String OBJECT = "java/lang/Object";
  static final Handle BOOTSTRAP = new Handle(H_INVOKESTATIC, "SavedErrors", "refuse",
      "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/Object;", false);
  static int refusals;

  public static Object refuse(MethodHandles.Lookup lookup, String name, Object type) {
    throw new IllegalStateException("refusal " + ++refusals);
  }

  /** Is defined again by a loader that should die. */
  public static class Visitor implements Consumer<Callable<?>> {
    public void accept(Callable<?> use) {
      try {
        use.call();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  static Throwable failureOf(Forge library) {
    return Check.thrown(LinkageError.class, () -> library.call("T"));
  }

  @SuppressWarnings("unchecked")
  static WeakReference<ClassLoader> visit(Callable<?> use) throws Exception {
    Forge loader = new Forge();
    byte[] bytes = SavedErrors.class.getResourceAsStream("SavedErrors$Visitor.class").readAllBytes();
    ((Consumer<Callable<?>>) loader.define(bytes).getConstructor().newInstance()).accept(use);
    return new WeakReference<>(loader);
  }

  static Throwable check(Class<?> expected, Consumer<MethodVisitor> use) throws Exception {
    Forge library = new Forge()
        .add(V17, "Failing", OBJECT, w -> Forge.method(w, ACC_STATIC, "<clinit>", "()V", 1, 0, code -> Forge.emit(code, ACONST_NULL, ATHROW)))
        .add(V17, "IllTyped", OBJECT, w -> Forge.method(w, ACC_STATIC, "bad", "()V", 1, 0, code -> code.visitInsn(IRETURN)))
        .add(V17, "T", OBJECT, w -> Forge.method(w, ACC_PUBLIC | ACC_STATIC, "run", "()I", 2, 0, code -> {
          use.accept(code);
          Forge.emit(code, ICONST_0, IRETURN);
        }));
    WeakReference<ClassLoader> firstCaller = visit(() -> failureOf(library));
    System.gc();
    Check.equal(null, firstCaller.get());
    // It is too late for the class to turn up.
    library.add(V17, "Gone", OBJECT, w -> {});
    Throwable second = failureOf(library);
    second.addSuppressed(new Error());
    Throwable third = failureOf(library);
    Check.equal(expected, third.getClass());
    Check.equal(second.getMessage(), third.getMessage());
    Check.equal(0, third.getSuppressed().length);
    Check.that(java.util.Arrays.stream(third.getStackTrace()).noneMatch(frame -> frame.getMethodName().equals("visit")), "the trace is of this use");
    return third;
  }

  public static void main(String[] args) throws Exception {
    Throwable missing = check(NoClassDefFoundError.class, code -> code.visitTypeInsn(NEW, "Gone"));
    Check.equal("Gone", missing.getMessage());
    Check.equal("java.lang.ClassNotFoundException: Gone", missing.getCause().toString());
    check(NoClassDefFoundError.class, code -> code.visitFieldInsn(GETSTATIC, "Gone", "f", "I"));
    check(NoClassDefFoundError.class, code -> code.visitLdcInsn(Type.getType("(LGone;)V")));
    check(NoSuchFieldError.class, code -> code.visitFieldInsn(GETSTATIC, OBJECT, "f", "I"));
    check(NoSuchMethodError.class, code -> code.visitMethodInsn(INVOKESTATIC, OBJECT, "m", "()V", false));
    check(NoSuchMethodError.class, code -> code.visitLdcInsn(new Handle(H_INVOKESTATIC, OBJECT, "m", "()V", false)));
    check(VerifyError.class, code -> code.visitTypeInsn(NEW, "IllTyped"));
    Throwable summary = check(NoClassDefFoundError.class, code -> code.visitTypeInsn(NEW, "Failing")).getCause();
    Check.equal("<clinit>", summary.getStackTrace()[0].getMethodName());

    Throwable constant = check(BootstrapMethodError.class, code -> code.visitLdcInsn(new ConstantDynamic("c", "I", BOOTSTRAP)));
    Check.equal("java.lang.IllegalStateException: refusal 1", constant.getCause().toString());
    check(BootstrapMethodError.class, code -> code.visitInvokeDynamicInsn("m", "()V", BOOTSTRAP));
    Check.equal(2, refusals);
  }
}
