import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Builds class files that javac would not, and loads them. */
public final class Forge extends ClassLoader implements Opcodes {
  public final Map<String, byte[]> files = new HashMap<>();

  public Forge() {
    this(Forge.class.getClassLoader());
  }

  public Forge(ClassLoader parent) {
    super(parent);
  }

  /** Adds a public class with a plain constructor; {@code members} adds the rest. */
  public Forge add(int version, String name, String superName, Consumer<ClassWriter> members) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(version, ACC_PUBLIC | ACC_SUPER, name, null, superName, null);
    method(writer, ACC_PUBLIC, "<init>", "()V", 1, 1, code -> {
      code.visitVarInsn(ALOAD, 0);
      code.visitMethodInsn(INVOKESPECIAL, superName, "<init>", "()V", false);
      code.visitInsn(RETURN);
    });
    members.accept(writer);
    files.put(name, writer.toByteArray());
    return this;
  }

  public static void method(ClassWriter writer, int access, String name, String descriptor, int stack, int locals,
      Consumer<MethodVisitor> body) {
    MethodVisitor code = writer.visitMethod(access, name, descriptor, null, null);
    body.accept(code);
    code.visitMaxs(stack, locals);
  }

  /** ASM refuses the version of a newer JDK's class files, but can copy them. */
  public static ClassReader read(byte[] file) {
    byte[] copy = file.clone();
    copy[7] = (byte) Math.min(copy[7], V17);
    return new ClassReader(copy);
  }

  public static void emit(MethodVisitor code, int... opcodes) {
    for (int opcode : opcodes) code.visitInsn(opcode);
  }

  /** Runs {@code body} as the static method T.run(), which returns an int. */
  public static int run(int version, int stack, int locals, Consumer<MethodVisitor> body) throws Throwable {
    return new Forge()
        .add(version, "T", "java/lang/Object", w -> method(w, ACC_PUBLIC | ACC_STATIC, "run", "()I", stack, locals, body))
        .call("T");
  }

  public int call(String className) throws Throwable {
    try {
      return (Integer) loadClass(className).getMethod("run").invoke(null);
    } catch (java.lang.reflect.InvocationTargetException e) {
      throw e.getCause();
    }
  }

  public Class<?> define(byte[] bytes) {
    return defineClass(null, bytes, 0, bytes.length);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    byte[] bytes = files.get(name.replace('.', '/'));
    if (bytes == null) throw new ClassNotFoundException(name);
    return defineClass(name, bytes, 0, bytes.length);
  }
}
