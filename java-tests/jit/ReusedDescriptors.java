// options: -Xjit:count=2,sync
// modes: default
// other-jdks: slow
import org.objectweb.asm.Opcodes;

/** A descriptor's memory is reused once its class has gone, and the next descriptor there has other parameters. */
public class ReusedDescriptors implements Opcodes {
  static String descriptor(boolean intComesFirst, int method) {
    return (intComesFirst ? "(IF" : "(FI") + "LUnused" + (100_000 + method) + ";)I";
  }

  public static void main(String[] args) throws Throwable {
    for (int round = 0; round < 400; round++) {
      int first = round * 100;
      boolean intComesFirst = round / 3 % 2 == 0;
      Class<?> type = new Forge().add(V1_5, "T", "java/lang/Object", writer -> {
        for (int m = first; m < first + 100; m++) {
          Forge.method(writer, ACC_STATIC, "m" + m, descriptor(intComesFirst, m), 1, 3, code -> {
            code.visitVarInsn(ILOAD, intComesFirst ? 0 : 1);
            code.visitInsn(IRETURN);
          });
        }
        // An initialiser runs once and is interpreted, so its calls cross into compiled code.
        writer.visitField(ACC_PUBLIC | ACC_STATIC, "sum", "I", null, null);
        Forge.method(writer, ACC_STATIC, "<clinit>", "()V", 4, 0, code -> {
          code.visitInsn(ICONST_0);
          for (int call = 0; call < 300; call++) {
            int m = first + call / 3;
            Forge.emit(code, intComesFirst ? ICONST_1 : FCONST_2, intComesFirst ? FCONST_2 : ICONST_1, ACONST_NULL);
            code.visitMethodInsn(INVOKESTATIC, "T", "m" + m, descriptor(intComesFirst, m), false);
            code.visitInsn(IADD);
          }
          code.visitFieldInsn(PUTSTATIC, "T", "sum", "I");
          code.visitInsn(RETURN);
        });
      }).loadClass("T");
      Check.equal(300, type.getField("sum").get(null));
      if (round % 3 == 2) System.gc();
    }
  }
}
