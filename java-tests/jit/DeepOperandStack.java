// options: -Xjit:count=1,sync,verbose
// modes: default
// stderr: its frame is too large for its length
import java.lang.invoke.MethodHandles;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** The compiler refuses a method whose frame states would be quadratic in size, and the interpreter runs it. */
public class DeepOperandStack implements Opcodes {
  public static void main(String[] args) throws Exception {
    int depth = 30_000;
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, ACC_PUBLIC, "Deep", null, "java/lang/Object", null);
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "divide", "(I)I", null, null);
    for (int i = 0; i < depth; i++) code.visitVarInsn(ILOAD, 0);
    for (int i = 1; i < depth; i++) code.visitInsn(IDIV);
    code.visitInsn(IRETURN);
    code.visitMaxs(depth, 1);
    Class<?> deep = MethodHandles.lookup().defineClass(writer.toByteArray());
    for (int i = 0; i < 3; i++) Check.equal(1, deep.getMethod("divide", int.class).invoke(null, 5));
  }
}
