import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Label;

/** NullPointerException says what was null. */
public class NullExplanations {
  static NullExplanations[] all = new NullExplanations[2];
  NullExplanations next;
  long[] values;

  static String nothing(Object unused) { return null; }

  static void explains(String message, Check.Action action) {
    Check.equal(message, Check.thrown(NullPointerException.class, action).getMessage());
  }

  static void deepestIndex() {
    int depth = 5000;
    explains("Cannot read the array length because \"<array>[" + "<local0>[".repeat(depth) + "0" + "]".repeat(depth + 1) + "\" is null",
        () -> Forge.run(V1_5, depth + 2, 1, code -> {
          code.visitInsn(ICONST_1);
          code.visitIntInsn(NEWARRAY, T_INT);
          code.visitVarInsn(ASTORE, 0);
          code.visitInsn(ICONST_1);
          code.visitTypeInsn(ANEWARRAY, "[I");
          for (int i = 0; i < depth; i++) code.visitVarInsn(ALOAD, 0);
          code.visitInsn(ICONST_0);
          for (int i = 0; i < depth; i++) code.visitInsn(IALOAD);
          Forge.emit(code, AALOAD, ARRAYLENGTH, IRETURN);
        }));
  }

  /** Only the first 64 slots are named as parameters, and a store to a later one does not count as a store to those. */
  static void lateParameter(int slot, String name) {
    String descriptor = "(" + "[I".repeat(66) + ")V";
    Forge forge = new Forge().add(V1_5, "T", "java/lang/Object", writer -> {
      Forge.method(writer, ACC_STATIC, "m", descriptor, 1, 66, code -> {
        code.visitInsn(ACONST_NULL);
        if (slot < 64) code.visitVarInsn(ASTORE, 65);
        else code.visitInsn(POP);
        code.visitVarInsn(ALOAD, slot);
        Forge.emit(code, ARRAYLENGTH, RETURN);
      });
      Forge.method(writer, ACC_PUBLIC | ACC_STATIC, "run", "()I", 66, 0, code -> {
        for (int i = 0; i < 66; i++) code.visitInsn(ACONST_NULL);
        code.visitMethodInsn(INVOKESTATIC, "T", "m", descriptor, false);
        Forge.emit(code, ICONST_0, IRETURN);
      });
    });
    explains("Cannot read the array length because \"" + name + "\" is null", () -> forge.call("T"));
  }

  static void parameterAssignedLaterInLoop() {
    Forge forge = new Forge().add(V1_5, "T", "java/lang/Object", writer -> Forge.method(writer, ACC_PUBLIC | ACC_STATIC, "m", "([I)V", 1, 1, code -> {
      Label top = new Label();
      code.visitLabel(top);
      code.visitVarInsn(ALOAD, 0);
      Forge.emit(code, ARRAYLENGTH, POP, ACONST_NULL);
      code.visitVarInsn(ASTORE, 0);
      code.visitJumpInsn(GOTO, top);
    }));
    Check.equal("Cannot read the array length because \"<parameter1>\" is null",
        Check.thrown(Exception.class, () -> forge.loadClass("T").getMethod("m", int[].class).invoke(null, (Object) null)).getCause().getMessage());
  }

  public static void main(String[] args) {
    NullExplanations object = new NullExplanations();
    explains("Cannot read field \"values\" because \"object.next\" is null", () -> object.values = object.next.values);
    explains("Cannot store to long array because \"object.values\" is null", () -> object.values[0] = 1);
    explains("Cannot assign field \"next\" because \"NullExplanations.all[1]\" is null", () -> all[1].next = object);
    explains("Cannot invoke \"String.length()\" because the return value of \"NullExplanations.nothing(Object)\" is null",
        () -> nothing(object).length());
    explains(null, () -> { throw new NullPointerException(); });

    explains("Cannot read field \"next\" because \"<array>[0]\" is null", () -> object.next = (new NullExplanations[1])[0].next);
    explains("Cannot load from int array because \"<array>[...]\" is null", () -> (new int[1][])[args.length * 2][0]++);

    int[] z = {0};
    explains("Cannot read field \"next\" because \"NullExplanations.all[" + "z[".repeat(18) + "0" + "]".repeat(19) + "\" is null",
        () -> object.next = all[z[z[z[z[z[z[z[z[z[z[z[z[z[z[z[z[z[z[0]]]]]]]]]]]]]]]]]]].next);
    deepestIndex();
    parameterAssignedLaterInLoop();
    lateParameter(63, "<parameter64>");
    lateParameter(64, "<local64>");
  }
}
