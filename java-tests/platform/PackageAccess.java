// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -Djava.security.manager=allow
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** The security manager is asked about the classes that code names, even if its loader does not ask. */
@SuppressWarnings("removal")
public class PackageAccess implements Opcodes {
  static final String OBJECT = "java/lang/Object";
  static final String GUARDED = "java/util/zip/CRC32";

  static Forge with(Forge forge, String name, Consumer<MethodVisitor> use) {
    return forge.add(V17, name, OBJECT, w -> Forge.method(w, ACC_PUBLIC | ACC_STATIC, "run", "()I", 2, 0, code -> {
      use.accept(code);
      Forge.emit(code, ICONST_1, IRETURN);
    }));
  }

  public static void main(String[] args) throws Throwable {
    Consumer<MethodVisitor> allocates = code -> code.visitTypeInsn(NEW, GUARDED);
    List<Consumer<MethodVisitor>> uses = List.of(allocates,
        code -> code.visitLdcInsn(Type.getType("[[L" + GUARDED + ";")),
        code -> code.visitLdcInsn(Type.getType("(L" + GUARDED + ";)V")),
        code -> {
          code.visitLdcInsn(GUARDED.replace('/', '.'));
          code.visitMethodInsn(INVOKESTATIC, "java/lang/Class", "forName", "(Ljava/lang/String;)Ljava/lang/Class;", false);
        });
    List<Forge> refused = new ArrayList<>();
    for (Consumer<MethodVisitor> use : uses) refused.add(with(new Forge(null), "T", use));
    refused.add(new Forge(null).add(V17, "T", GUARDED, w -> {}));
    Forge early = with(with(new Forge(null), "First", allocates), "Second", allocates);
    early.call("First");

    System.setSecurityManager(new SecurityManager() {
      @Override
      public void checkPermission(java.security.Permission permission) {}

      @Override
      public void checkPackageAccess(String name) {
        if (name.equals("java.util.zip")) throw new SecurityException(name);
      }
    });
    // By the second time, the loader knows the class.
    for (int time = 0; time < 3; time++) {
      for (Forge forge : refused) Check.equal("java.util.zip", Check.thrown(SecurityException.class, () -> forge.call("T")).getMessage());
    }
    Check.equal(1, early.call("Second"));
  }
}
