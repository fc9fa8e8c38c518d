// other-jdks: slow
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/** jsr and ret, which are inlined when a class is linked. */
public class Subroutines implements Opcodes {
  /** The subroutine keeps its address in locals 0 and 1, and returns through 0. Then `afterwards` runs. */
  static void refusesAfterReturn(java.util.function.Consumer<org.objectweb.asm.MethodVisitor> afterwards) {
    Check.thrown(VerifyError.class, () -> Forge.run(V1_4, 2, 3, code -> {
      Label subroutine = new Label();
      code.visitJumpInsn(JSR, subroutine);
      afterwards.accept(code);
      code.visitLabel(subroutine);
      code.visitInsn(DUP);
      code.visitVarInsn(ASTORE, 0);
      code.visitVarInsn(ASTORE, 1);
      code.visitVarInsn(RET, 0);
    }));
  }

  static void returnAddresses() throws Throwable {
    refusesAfterReturn(code -> code.visitVarInsn(RET, 0));
    refusesAfterReturn(code -> code.visitVarInsn(RET, 1));
    refusesAfterReturn(code -> {
      Label second = new Label();
      code.visitJumpInsn(JSR, second);
      Forge.emit(code, ICONST_0, IRETURN);
      code.visitLabel(second);
      code.visitVarInsn(ASTORE, 2);
      code.visitVarInsn(RET, 1);
    });
    // An inner subroutine returns for the outer one. Neither begins by storing its address.
    Check.equal(1, Forge.run(V1_4, 2, 2, code -> {
      Label outer = new Label(), inner = new Label();
      code.visitJumpInsn(JSR, outer);
      Forge.emit(code, ICONST_1, IRETURN);
      code.visitLabel(outer);
      code.visitInsn(NOP);
      code.visitVarInsn(ASTORE, 0);
      code.visitJumpInsn(JSR, inner);
      Forge.emit(code, ICONST_2, IRETURN);
      code.visitLabel(inner);
      Forge.emit(code, ICONST_0, POP);
      code.visitVarInsn(ASTORE, 1);
      code.visitVarInsn(RET, 0);
    }));
  }

  static void retsAndSubroutinesArePaired() {
    Check.thrown(VerifyError.class, () -> Forge.run(V1_4, 1, 1, code -> {
      Label subroutine = new Label(), secondRet = new Label();
      code.visitJumpInsn(JSR, subroutine);
      Forge.emit(code, ICONST_0, IRETURN);
      code.visitLabel(subroutine);
      code.visitVarInsn(ASTORE, 0);
      code.visitInsn(ICONST_0);
      code.visitJumpInsn(IFEQ, secondRet);
      code.visitVarInsn(RET, 0);
      code.visitLabel(secondRet);
      code.visitVarInsn(RET, 0);
    }));
    Check.thrown(VerifyError.class, () -> Forge.run(V1_4, 1, 1, code -> {
      Label first = new Label(), second = new Label();
      code.visitJumpInsn(JSR, first);
      code.visitJumpInsn(JSR, second);
      Forge.emit(code, ICONST_0, IRETURN);
      code.visitLabel(first);
      code.visitInsn(NOP);
      code.visitLabel(second);
      code.visitVarInsn(ASTORE, 0);
      code.visitVarInsn(RET, 0);
    }));
  }

  public static void main(String[] args) throws Throwable {
    returnAddresses();
    retsAndSubroutinesArePaired();
    Check.thrown(VerifyError.class, () -> Forge.run(V1_4, 2, 1, code -> {
      Label subroutine = new Label();
      code.visitTypeInsn(NEW, "java/lang/Object");
      code.visitJumpInsn(JSR, subroutine);
      code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
      Forge.emit(code, ICONST_0, IRETURN);
      code.visitLabel(subroutine);
      code.visitVarInsn(ASTORE, 0);
      code.visitVarInsn(RET, 0);
    }));

    // Local 0 is an int for one caller and a string for the other, and the subroutine collects.
    Check.equal(4 + 30, Forge.run(V1_4, 2, 3, code -> {
      Label subroutine = new Label();
      code.visitIntInsn(BIPUSH, 30);
      code.visitVarInsn(ISTORE, 0);
      code.visitJumpInsn(JSR, subroutine);
      code.visitVarInsn(ILOAD, 0);
      code.visitVarInsn(ISTORE, 2);
      code.visitIntInsn(SIPUSH, 1234);
      code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "toString", "(I)Ljava/lang/String;", false);
      code.visitVarInsn(ASTORE, 0);
      code.visitJumpInsn(JSR, subroutine);
      code.visitVarInsn(ALOAD, 0);
      code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "length", "()I", false);
      code.visitVarInsn(ILOAD, 2);
      Forge.emit(code, IADD, IRETURN);
      code.visitLabel(subroutine);
      code.visitVarInsn(ASTORE, 1);
      code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
      code.visitVarInsn(RET, 1);
    }));

    ArithmeticException error = Check.thrown(ArithmeticException.class, () -> Forge.run(V1_4, 2, 1, code -> {
      Label subroutine = new Label();
      code.visitJumpInsn(JSR, subroutine);
      Forge.emit(code, ICONST_0, IRETURN);
      code.visitLabel(subroutine);
      code.visitLineNumber(77, subroutine);
      code.visitVarInsn(ASTORE, 0);
      Forge.emit(code, ICONST_1, ICONST_0, IDIV, POP);
      code.visitVarInsn(RET, 0);
    }));
    Check.equal(77, error.getStackTrace()[0].getLineNumber());

    // Each level calls the next twice, so inlining would need 2^40 copies.
    VerifyError refusal = Check.thrown(VerifyError.class, () -> Forge.run(V1_4, 1, 41, code -> {
      for (int level = 0; level < 40; level++) {
        Label inner = new Label();
        code.visitJumpInsn(JSR, inner);
        code.visitJumpInsn(JSR, inner);
        if (level == 0) Forge.emit(code, ICONST_0, IRETURN);
        else code.visitVarInsn(RET, level - 1);
        code.visitLabel(inner);
        code.visitVarInsn(ASTORE, level);
      }
      code.visitVarInsn(RET, 39);
    }));
    Check.contains(refusal.getMessage(), "65535 bytes");

    // Each instruction is within each handler's range.
    Check.contains(Check.thrown(VerifyError.class, () -> Forge.run(V1_4, 1, 1, code -> {
      Label start = new Label(), handler = new Label(), subroutine = new Label();
      for (int i = 0; i < 60_000; i++) code.visitTryCatchBlock(start, handler, handler, null);
      code.visitLabel(start);
      code.visitJumpInsn(JSR, subroutine);
      for (int i = 0; i < 60_000; i++) code.visitInsn(NOP);
      Forge.emit(code, ICONST_0, IRETURN);
      code.visitLabel(handler);
      code.visitInsn(ATHROW);
      code.visitLabel(subroutine);
      code.visitVarInsn(ASTORE, 0);
      code.visitVarInsn(RET, 0);
    })).getMessage(), "too complex to inline");
  }
}
