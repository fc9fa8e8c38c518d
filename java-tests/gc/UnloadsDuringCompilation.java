// modes: default
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.WeakReference;
import org.objectweb.asm.Opcodes;

/** Classes are unloaded while the compiler is stuck in its back end, where it writes a dump to a pipe that nobody reads. */
public class UnloadsDuringCompilation {
  static class Child {
    static WeakReference<Class<?>> loadAndDrop() throws Exception {
      return new WeakReference<>(new Forge().add(Opcodes.V17, "Dead", "java/lang/Object", writer -> {}).loadClass("Dead"));
    }

    public static void main(String[] args) throws Exception {
      // The dump of this method is far longer than a pipe holds.
      Forge forge = new Forge().add(Opcodes.V17, "Long", "java/lang/Object", writer -> {
        Forge.method(writer, Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC, "hot", "(I)I", 2, 1, code -> {
          code.visitVarInsn(Opcodes.ILOAD, 0);
          for (int i = 0; i < 1500; i++) Forge.emit(code, Opcodes.DUP, Opcodes.IMUL, Opcodes.ICONST_3, Opcodes.IXOR);
          code.visitInsn(Opcodes.IRETURN);
        });
      });
      var hot = forge.loadClass("Long").getMethod("hot", int.class);
      while (System.in.available() == 0) hot.invoke(null, 1);
      WeakReference<Class<?>> dead = loadAndDrop();
      System.gc();
      System.out.println(dead.get() == null ? "unloaded" : "kept");
    }
  }

  public static void main(String[] args) throws Exception {
    Process child = Launch.builder("-Xjit:dump=Long.hot", "-cp", Launch.CLASSES, Child.class.getName()).start();
    try {
      Check.equal((int) ';', child.getErrorStream().read());
      child.getOutputStream().write(1);
      child.getOutputStream().flush();
      Check.equal("unloaded", new BufferedReader(new InputStreamReader(child.getInputStream())).readLine());
    } finally {
      child.destroyForcibly();
    }
  }
}
