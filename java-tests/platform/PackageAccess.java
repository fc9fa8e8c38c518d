// options: -Djava.security.manager=allow
// until: 21
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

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
    // A domain keeps a class that it got before there was a manager, in whichever way it got it.
    List<Forge> early = new ArrayList<>();
    for (Consumer<MethodVisitor> use : uses) early.add(with(new Forge(null), "First", use));
    for (Forge forge : early) forge.call("First");
    List<Forge> earlyByLinking = List.of(new Forge(null).add(V17, "First", GUARDED, w -> {}),
        new Forge(null).add(V17, "First", OBJECT, w -> w.visitField(0, "reflected", "L" + GUARDED + ";", null, null)),
        new Forge(null).add(V17, "First", OBJECT, w -> Forge.method(w, ACC_STATIC, "verified",
            "(L" + GUARDED + ";)Ljava/lang/Number;", 1, 1, code -> {
              code.visitVarInsn(ALOAD, 0);
              code.visitInsn(ARETURN);
            })));
    earlyByLinking.get(0).loadClass("First");
    earlyByLinking.get(1).loadClass("First").getDeclaredFields();
    Check.thrown(VerifyError.class, () -> Class.forName("First", true, earlyByLinking.get(2)));
    early.addAll(earlyByLinking);
    for (Forge forge : early) with(forge, "Second", allocates);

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
    for (Forge forge : early) Check.equal(1, forge.call("Second"));
  }
}
