// options: -Xms256m
// modes: default
import java.lang.ref.WeakReference;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** Dead classes are unloaded even when the heap never fills. */
public class UnloadsUnderMetadataPressure {
  static class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  public static void main(String[] args) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC | Opcodes.ACC_ABSTRACT, "Big", null, "java/lang/Object", null);
    for (int i = 0; i < 5000; i++) {
      writer.visitMethod(Opcodes.ACC_PUBLIC | Opcodes.ACC_ABSTRACT, "m" + i, "()V", null, null).visitEnd();
    }
    byte[] bytes = writer.toByteArray();

    WeakReference<Class<?>> first = new WeakReference<>(new Loader().define(bytes));
    for (int i = 0; i < 1000 && first.get() != null; i++) new Loader().define(bytes);
    Check.equal(null, first.get());
  }
}
