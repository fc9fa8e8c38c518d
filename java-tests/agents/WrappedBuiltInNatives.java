// An agent can wrap a native method that the VM implements itself, as tools that look for blocking calls do.
// modes: default
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

public class WrappedBuiltInNatives implements ClassFileTransformer, Opcodes {
  /** Makes Runtime.maxMemory give the negative of what its native method gives. */
  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
    if (old != Runtime.class) return null;
    ClassWriter writer = new ClassWriter(0);
    Forge.read(file).accept(new ClassVisitor(ASM9, writer) {
      @Override
      public MethodVisitor visitMethod(int access, String method, String descriptor, String signature, String[] thrown) {
        if (!method.equals("maxMemory")) return super.visitMethod(access, method, descriptor, signature, thrown);
        Forge.method(writer, access & ~ACC_NATIVE, method, descriptor, 2, 1, code -> {
          code.visitVarInsn(ALOAD, 0);
          code.visitMethodInsn(INVOKESPECIAL, name, "inner_" + method, descriptor, false);
          Forge.emit(code, LNEG, LRETURN);
        });
        return super.visitMethod(ACC_PRIVATE | ACC_FINAL | ACC_NATIVE, "inner_" + method, descriptor, signature, thrown);
      }
    }, 0);
    return writer.toByteArray();
  }

  public static class Program {
    public static void main(String[] args) throws Exception {
      long most = Runtime.getRuntime().maxMemory();
      ClassFileTransformer wrapper = new WrappedBuiltInNatives();
      Instrumented.instrumentation.addTransformer(wrapper, true);
      Instrumented.instrumentation.setNativeMethodPrefix(wrapper, "inner_");
      Instrumented.instrumentation.retransformClasses(Runtime.class);
      for (int i = 0; i < 20_000; i++) Check.equal(-most, Runtime.getRuntime().maxMemory());
      Instrumented.instrumentation.removeTransformer(wrapper);
      Instrumented.instrumentation.retransformClasses(Runtime.class);
      for (int i = 0; i < 20_000; i++) Check.equal(most, Runtime.getRuntime().maxMemory());
    }
  }

  public static void main(String[] args) throws Exception {
    Instrumented.run(Program.class, "-XX:+AllowRedefinitionToAddDeleteMethods");
  }
}
