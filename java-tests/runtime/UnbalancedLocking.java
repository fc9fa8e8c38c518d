import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.objectweb.asm.Label;

/** Locking that javac never writes. However a method ends, it leaves no lock behind and takes none from its caller. */
public class UnbalancedLocking {
  /**
   * One letter for each step. A and B enter the arguments, and a and b exit them; T and t do so for the method's class.
   * ? makes the next step depend on the third argument, which is true, and ! throws.
   */
  static Method forge(int access, String steps) throws Exception {
    return new Forge().add(V1_5, "T", "java/lang/Object", writer -> Forge.method(writer, ACC_PUBLIC | ACC_STATIC | access,
        "run", "(Ljava/lang/Object;Ljava/lang/Object;Z)V", 1, 3, code -> {
      Label skip = null;
      for (char step : steps.toCharArray()) {
        if (step == '?') {
          code.visitVarInsn(ILOAD, 2);
          code.visitJumpInsn(IFEQ, skip = new Label());
          continue;
        }
        switch (Character.toLowerCase(step)) {
          case '!' -> code.visitInsn(ACONST_NULL);
          case 't' -> code.visitLdcInsn(org.objectweb.asm.Type.getObjectType("T"));
          default -> code.visitVarInsn(ALOAD, Character.toLowerCase(step) - 'a');
        }
        code.visitInsn(step == '!' ? ATHROW : Character.isUpperCase(step) ? MONITORENTER : MONITOREXIT);
        if (skip != null) code.visitLabel(skip);
        skip = null;
      }
      code.visitInsn(RETURN);
    })).loadClass("T").getMethod("run", Object.class, Object.class, boolean.class);
  }

  /** The caller holds b. */
  static void expect(Class<?> thrown, int access, String steps) throws Exception {
    Method method = forge(access, steps);
    Object a = new Object();
    Object b = new Object();
    for (int round = 0; round < 5; round++) {
      synchronized (b) {
        Throwable outcome = null;
        try {
          method.invoke(null, a, b, true);
        } catch (InvocationTargetException e) {
          outcome = e.getCause();
        }
        Check.that(thrown == null ? outcome == null : thrown.isInstance(outcome), steps + " ends with " + thrown + ", not " + outcome);
        Check.that(Thread.holdsLock(b), steps + " leaves its caller's lock");
      }
      Check.that(!Thread.holdsLock(a) && !Thread.holdsLock(b) && !Thread.holdsLock(method.getDeclaringClass()), steps + " leaves no lock");
    }
  }

  public static void main(String[] args) throws Exception {
    for (int access : new int[] {0, ACC_SYNCHRONIZED}) {
      for (String steps : new String[] {"ABab", "?A?a", "?A?ABaab", "?T?t"}) expect(null, access, steps);
      for (String steps : new String[] {"A", "?A", "?B", "?AAa", "b", "Ab", "?Aab", "ABa"}) expect(IllegalMonitorStateException.class, access, steps);
      for (String steps : new String[] {"A!", "?A!", "ABa!", "?A?B!", "T!"}) expect(IllegalMonitorStateException.class, access, steps);
      for (String steps : new String[] {"!", "Aa!", "?A?a!"}) expect(NullPointerException.class, access, steps);
    }
    expect(IllegalMonitorStateException.class, ACC_SYNCHRONIZED, "t!");
    expect(null, ACC_SYNCHRONIZED, "tT");
  }
}
