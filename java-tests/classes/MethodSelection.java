import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** Which method a call runs, or how it fails, in hierarchies that javac would refuse and in very wide classes. */
public class MethodSelection implements Opcodes {
  static final String OBJECT = "java/lang/Object";
  static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
  static Forge forge;

  static void add(int access, String name, String superName, String interfaces, Consumer<ClassWriter> members) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, access, name, null, superName, interfaces.isEmpty() ? null : interfaces.split(" "));
    if (access != INTERFACE) {
      Forge.method(writer, ACC_PUBLIC, "<init>", "()V", 1, 1, code -> {
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, superName, "<init>", "()V", false);
        code.visitInsn(RETURN);
      });
    }
    members.accept(writer);
    forge.files.put(name, writer.toByteArray());
  }

  static Consumer<ClassWriter> returning(int access, String name, int value) {
    return writer -> Forge.method(writer, access, name, "()I", 1, 1, code -> {
      code.visitIntInsn(SIPUSH, value);
      code.visitInsn(IRETURN);
    });
  }

  /** A static method that calls m() on its argument. */
  static Consumer<ClassWriter> caller(String name, String parameter, int opcode, String named, boolean isInterface) {
    return writer -> Forge.method(writer, ACC_PUBLIC | ACC_STATIC, name, "(L" + parameter + ";)I", 1, 1, code -> {
      code.visitVarInsn(ALOAD, 0);
      code.visitMethodInsn(opcode, named, "m", "()I", isInterface);
      code.visitInsn(IRETURN);
    });
  }

  static Object make(String name) throws Exception {
    return forge.loadClass(name).getConstructor().newInstance();
  }

  static MethodHandle find(String holder, String name, Class<?> parameter) throws Exception {
    return MethodHandles.publicLookup().findStatic(forge.loadClass(holder), name, MethodType.methodType(int.class, parameter));
  }

  static void implementationThatIsNotPublic() throws Throwable {
    add(INTERFACE, "Face", OBJECT, "", returning(ACC_PUBLIC, "m", 1));
    add(ACC_PUBLIC, "Base", OBJECT, "Face", caller("virtually", "Base", INVOKEVIRTUAL, "Base", false)
        .andThen(caller("byInterface", "Base", INVOKEINTERFACE, "Face", true)));
    add(ACC_PUBLIC, "Shy", "Base", "", returning(ACC_PROTECTED, "m", 2));
    add(ACC_PUBLIC, "Heir", "Shy", "", writer -> {});
    Class<?> base = forge.loadClass("Base");
    MethodHandle virtually = find("Base", "virtually", base);
    MethodHandle bound = MethodHandles.publicLookup().findVirtual(base, "m", MethodType.methodType(int.class));
    for (Object receiver : new Object[] {make("Shy"), make("Heir")}) {
      for (int i = 0; i < 10_000; i++) Check.equal(4, (int) virtually.invoke(receiver) + (int) bound.invoke(receiver));
      Check.thrown(IllegalAccessError.class, () -> find("Base", "byInterface", base).invoke(receiver));
    }
  }

  static void packagePrivateOverPublic() throws Throwable {
    add(ACC_PUBLIC, "Open", OBJECT, "", returning(ACC_PUBLIC, "m", 1).andThen(caller("ofOpen", "Open", INVOKEVIRTUAL, "Open", false)));
    add(ACC_PUBLIC, "Narrow", "Open", "", returning(0, "m", 2).andThen(caller("ofNarrow", "Narrow", INVOKEVIRTUAL, "Narrow", false)));
    add(ACC_PUBLIC, "other/Far", "Narrow", "", returning(ACC_PUBLIC, "m", 3));
    Check.equal(3, (int) find("Open", "ofOpen", forge.loadClass("Open")).invoke(make("other.Far")));
    Check.equal(2, (int) find("Narrow", "ofNarrow", forge.loadClass("Narrow")).invoke(make("other.Far")));
  }

  static void conflictSettledBelowTheCaller() throws Throwable {
    add(INTERFACE, "Left", OBJECT, "", returning(ACC_PUBLIC, "m", 1));
    add(INTERFACE, "Right", OBJECT, "", returning(ACC_PUBLIC, "m", 2));
    add(ACC_PUBLIC, "Torn", OBJECT, "Left Right", caller("byInterface", "Torn", INVOKEINTERFACE, "Left", true));
    add(ACC_PUBLIC, "Settled", "Torn", "", returning(ACC_PUBLIC, "m", 3).andThen(caller("up", "Settled", INVOKESPECIAL, "Torn", false)));
    Check.thrown(AbstractMethodError.class, () -> find("Torn", "byInterface", forge.loadClass("Torn")).invoke(make("Torn")));
    MethodHandle up = find("Settled", "up", forge.loadClass("Settled"));
    Check.equal(IncompatibleClassChangeError.class, Check.thrown(LinkageError.class, () -> up.invoke(make("Settled"))).getClass());
  }

  static void specialCallInAnInterface() throws Throwable {
    add(INTERFACE, "Own", OBJECT, "", returning(ACC_PRIVATE, "m", 5).andThen(caller("call", "Own", INVOKESPECIAL, "Own", true)));
    add(ACC_PUBLIC, "Member", OBJECT, "Own", writer -> {});
    // The verifier lets this pass any object for the interface.
    add(ACC_PUBLIC, "Door", OBJECT, "", writer -> Forge.method(writer, ACC_PUBLIC | ACC_STATIC, "enter", "(L" + OBJECT + ";)I", 1, 1, code -> {
      code.visitVarInsn(ALOAD, 0);
      code.visitMethodInsn(INVOKESTATIC, "Own", "call", "(LOwn;)I", true);
      code.visitInsn(IRETURN);
    }));
    MethodHandle enter = find("Door", "enter", Object.class);
    Object member = make("Member");
    for (int i = 0; i < 30_000; i++) {
      Check.equal(5, (int) enter.invoke(member));
      if (i % 10_000 == 0) Check.thrown(IllegalAccessError.class, () -> enter.invoke("a stranger"));
    }
  }

  static void wideClasses() throws Throwable {
    int width = 20_000;
    for (int step = 1; step <= 3; step++) {
      int every = step;
      Consumer<ClassWriter> methods = writer -> {
        for (int i = 0; i < width; i += every) returning(ACC_PUBLIC, "m" + i, every).accept(writer);
      };
      if (step == 1) add(INTERFACE, "Wide1", OBJECT, "", methods);
      else add(ACC_PUBLIC, "Wide" + step, step == 2 ? OBJECT : "Wide2", "Wide1", methods);
    }
    Object receiver = make("Wide3");
    for (int i = width - 12; i < width; i++) {
      MethodHandle method = MethodHandles.publicLookup().findVirtual(forge.loadClass("Wide1"), "m" + i, MethodType.methodType(int.class));
      Check.equal(i % 3 == 0 ? 3 : i % 2 == 0 ? 2 : 1, (int) method.invoke(receiver));
    }
  }

  public static void main(String[] args) throws Throwable {
    forge = new Forge();
    implementationThatIsNotPublic();
    packagePrivateOverPublic();
    conflictSettledBelowTheCaller();
    specialCallInAnInterface();
    wideClasses();
  }
}
