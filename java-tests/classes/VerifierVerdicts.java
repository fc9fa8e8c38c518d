import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Ill-typed code is refused by both verifiers, with its method, offset and cause. */
public class VerifierVerdicts implements Opcodes {
  static final String OBJECT = "java/lang/Object";

  static void refused(String message, Consumer<MethodVisitor> body) {
    for (int version : new int[] {V1_4, V1_6, V17}) {
      Check.contains(Check.thrown(VerifyError.class, () -> Forge.run(version, 4, 2, body)).getMessage(), message);
    }
  }

  static void readsNumber(MethodVisitor code, String holder) {
    code.visitFieldInsn(GETFIELD, holder, "number", "I");
    code.visitInsn(IRETURN);
  }

  static boolean passesFor(int version, String actual, String declared) throws Exception {
    Forge forge = new Forge().add(version, "T", OBJECT, w -> Forge.method(w, ACC_STATIC, "pass", "(" + actual + ")" + declared, 1, 1, code -> {
      code.visitVarInsn(ALOAD, 0);
      code.visitInsn(ARETURN);
    }));
    try {
      Class.forName("T", true, forge);
      return true;
    } catch (VerifyError e) {
      return false;
    }
  }

  static void arraysAsInterfaces() throws Exception {
    String runnable = "Ljava/lang/Runnable;";
    for (int version : new int[] {V1_4, V1_6, V17}) {
      for (String array : new String[] {"[Ljava/lang/String;", "[[I"}) {
        Check.that(passesFor(version, array, "Ljava/lang/Cloneable;"), array + " is cloneable");
        Check.that(!passesFor(version, array, runnable), array + " is no Runnable in version " + version);
        Check.that(!passesFor(version, "[" + array, "[" + runnable), "nor is it as an element");
      }
      Check.equal(version != V17, passesFor(version, "[I", runnable));
      Check.equal(version != V17, passesFor(version, "[[I", "[" + runnable));
    }
  }

  // In a descriptor, Twin is the loader's class of that name, whose objects lack the hidden class's field.
  static void hiddenClassIsNotItsNamesake() throws Throwable {
    byte[] hidden = new Forge().add(V17, "Twin", OBJECT, w -> {
      w.visitField(ACC_PUBLIC, "number", "I", null, null);
      Forge.method(w, ACC_PUBLIC | ACC_STATIC, "read", "(LTwin;)I", 1, 1, code -> {
        code.visitVarInsn(ALOAD, 0);
        readsNumber(code, "Twin");
      });
    }).files.get("Twin");
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    lookup.defineClass(new Forge().add(V17, "Twin", OBJECT, w -> {}).files.get("Twin"));
    Check.thrown(VerifyError.class, () -> lookup.defineHiddenClass(hidden, true));
  }

  // Left and Right meet in the library's Base. The user's loader may have another class of that name.
  static int joinsSubclassesOfBase(boolean hasOwnBase) throws Throwable {
    Consumer<ClassWriter> withNumber = w -> w.visitField(ACC_PUBLIC, "number", "I", null, null);
    Forge library = new Forge().add(V17, "Base", OBJECT, withNumber);
    library.add(V17, "Left", "Base", w -> {}).add(V17, "Right", "Base", w -> {});
    Forge user = new Forge(library);
    if (hasOwnBase) user.define(new Forge().add(V17, "Base", OBJECT, withNumber).files.get("Base"));
    return user.add(V1_4, "T", OBJECT, w -> Forge.method(w, ACC_PUBLIC | ACC_STATIC, "run", "()I", 2, 0, code -> {
      Label join = new Label();
      for (String side : new String[] {"Left", "Right"}) {
        code.visitTypeInsn(NEW, side);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, side, "<init>", "()V", false);
        if (side.equals("Right")) break;
        code.visitInsn(DUP);
        code.visitJumpInsn(IFNONNULL, join);
        code.visitInsn(POP);
      }
      code.visitLabel(join);
      readsNumber(code, "Base");
    })).call("T");
  }

  public static void main(String[] args) throws Throwable {
    refused("T.run()I at offset 1: ireturn needs int, but finds float", c -> Forge.emit(c, FCONST_0, IRETURN));
    refused("offset 0: the operand stack underflows", c -> Forge.emit(c, DUP, IRETURN));
    refused("overflows its 4 slots", c -> Forge.emit(c, LCONST_0, DUP2, DUP2, L2I, IRETURN));
    refused("needs whole values", c -> Forge.emit(c, LCONST_0, ICONST_0, DUP_X1, IRETURN));
    refused("falls off the end", c -> Forge.emit(c, ICONST_0));
    refused("iload needs int in local 1", c -> {
      Forge.emit(c, LCONST_0);
      c.visitVarInsn(LSTORE, 0);
      c.visitVarInsn(ILOAD, 1);
      Forge.emit(c, IRETURN);
    });
    refused("finds an uninitialized object", c -> {
      c.visitTypeInsn(NEW, "java/lang/Error");
      Forge.emit(c, ATHROW);
    });
    refused("protected member clone", c -> {
      c.visitLdcInsn("text");
      c.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Object", "clone", "()Ljava/lang/Object;", false);
      Forge.emit(c, ICONST_0, IRETURN);
    });

    Consumer<MethodVisitor> withoutFrames = c -> {
      Label end = new Label();
      Forge.emit(c, ICONST_5);
      c.visitJumpInsn(GOTO, end);
      c.visitLabel(end);
      Forge.emit(c, IRETURN);
    };
    Check.equal(5, Forge.run(V1_6, 1, 0, withoutFrames));
    Check.contains(Check.thrown(VerifyError.class, () -> Forge.run(V1_7, 1, 0, withoutFrames)).getMessage(), "no stack map frame");

    arraysAsInterfaces();
    hiddenClassIsNotItsNamesake();
    Check.equal(0, joinsSubclassesOfBase(false));
    Check.thrown(VerifyError.class, () -> joinsSubclassesOfBase(true));
  }
}
