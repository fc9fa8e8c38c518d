// modes: default jit
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Linkage errors have the messages that they have on java. */
public class LinkMessages implements Opcodes {
  static final String OBJECT = "java/lang/Object";
  static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
  static final String IN_UPPER = " is in unnamed module of loader 'upper'";
  static final String IN_LOWER = " is in unnamed module of loader 'lower'";
  static final String UPPER_PLACE = IN_UPPER + ", parent loader 'bootstrap'";
  static final String LOWER_PLACE = IN_LOWER + ", parent loader 'upper'";

  /** Prefers its own classes to its parent's. */
  static class Layer extends ClassLoader {
    final Map<String, byte[]> files = new HashMap<>();

    Layer(String name, Layer parent) {
      super(name, parent);
    }

    Layer add(int access, String name, String superName, String interfaces, Consumer<ClassWriter> members) {
      ClassWriter writer = new ClassWriter(0);
      writer.visit(V15 + 2, access, name, null, superName, interfaces.isEmpty() ? null : interfaces.split(" "));
      members.accept(writer);
      if ((access & ACC_INTERFACE) == 0) {
        Forge.method(writer, ACC_PUBLIC, "<init>", "()V", 1, 1, code -> {
          code.visitVarInsn(ALOAD, 0);
          code.visitMethodInsn(INVOKESPECIAL, superName, "<init>", "()V", false);
          code.visitInsn(RETURN);
        });
      }
      files.put(name, writer.toByteArray());
      return this;
    }

    Layer add(int access, String name, String superName, String interfaces) {
      return add(access, name, superName, interfaces, writer -> {});
    }

    /** Adds the class Main, whose initialiser is {@code body}. */
    Layer main(Consumer<MethodVisitor> body) {
      return add(ACC_PUBLIC, "Main", OBJECT, "", writer ->
          Forge.method(writer, ACC_STATIC, "<clinit>", "()V", 3, 0, body.andThen(code -> code.visitInsn(RETURN))));
    }

    Class<?> define(String name) {
      byte[] bytes = files.get(name);
      return defineClass(name.replace('/', '.'), bytes, 0, bytes.length);
    }

    @Override
    public Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!files.containsKey(name.replace('.', '/'))) return super.loadClass(name, resolve);
      Class<?> known = findLoadedClass(name);
      return known != null ? known : define(name.replace('.', '/'));
    }

    void fails(String name, Class<? extends Error> type, String message) {
      Error error = Check.thrown(type, () -> Class.forName(name, true, this));
      Check.equal(type.getName() + ": " + message, error.toString().replaceAll(" @\\p{XDigit}+", ""));
    }
  }

  static Layer upper() {
    return new Layer("upper", null);
  }

  static Consumer<ClassWriter> declaring(int access, String descriptor) {
    if ((access & ACC_ABSTRACT) != 0) return writer -> writer.visitMethod(access, "m", descriptor, null, null);
    return writer -> Forge.method(writer, access, "m", descriptor, 0, 2, code -> code.visitInsn(RETURN));
  }

  static void create(MethodVisitor code, String name) {
    code.visitTypeInsn(NEW, name);
    code.visitInsn(DUP);
    code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
  }

  static void supertypes() {
    Layer upper = upper().add(INTERFACE, "Face", OBJECT, "").add(ACC_PUBLIC, "Plain", OBJECT, "")
        .add(INTERFACE, "SealedFace", OBJECT, "", writer -> writer.visitPermittedSubclass("Other"))
        .add(ACC_PUBLIC, "Sealed", OBJECT, "", writer -> writer.visitPermittedSubclass("Other"))
        .add(ACC_ABSTRACT, "Secret", OBJECT, "");
    Layer lower = new Layer("lower", upper);
    Class<IncompatibleClassChangeError> change = IncompatibleClassChangeError.class;
    lower.add(0, "A", "Face", "").fails("A", change, "class A has interface Face as super class");
    lower.add(0, "B", OBJECT, "Plain")
        .fails("B", change, "class B can not implement Plain, because it is not an interface (Plain" + IN_UPPER + ")");
    lower.add(0, "C", "Sealed", "").fails("C", change, "class C cannot inherit from sealed class Sealed");
    lower.add(0, "D", OBJECT, "SealedFace").fails("D", change, "class D cannot implement sealed interface SealedFace");
    lower.add(INTERFACE, "E", OBJECT, "SealedFace").fails("E", change, "class E cannot extend sealed interface SealedFace");
    lower.add(0, "F", "Secret", "").fails("F", IllegalAccessError.class,
        "class F cannot access its abstract superclass Secret (F" + IN_LOWER + "; Secret" + IN_UPPER + ")");
    lower.main(code -> code.visitTypeInsn(NEW, "Secret")).fails("Main", IllegalAccessError.class,
        "failed to access class Secret from class Main (Secret" + IN_UPPER + "; Main" + IN_LOWER + ")");
  }

  static void nests() {
    Map<String, String> reasons = Map.of(
        "Lost", "Nest host resolution of Member with host Lost failed: java.lang.NoClassDefFoundError: Lost",
        "Main", "Type Member (loader: 'upper') is not a nest member of type Main (loader: 'upper'): "
            + "current type is not listed as a nest member");
    reasons.forEach((host, reason) -> upper()
        .add(0, "Member", OBJECT, "", declaring(ACC_PRIVATE | ACC_STATIC, "()V").andThen(w -> w.visitNestHost(host)))
        .main(code -> code.visitMethodInsn(INVOKESTATIC, "Member", "m", "()V", false))
        .fails("Main", IllegalAccessError.class, "class Main tried to access private method 'void Member.m()' "
            + "(Main and Member are in unnamed module of loader 'upper'), (" + reason + ")"));
  }

  static void abstractMethods() {
    String start = "Receiver class Leaf does not define or inherit an implementation of the resolved method ";
    upper().add(INTERFACE, "Face", OBJECT, "", declaring(ACC_PUBLIC | ACC_ABSTRACT, "()V")).add(0, "Leaf", OBJECT, "Face")
        .main(code -> {
          create(code, "Leaf");
          code.visitMethodInsn(INVOKEINTERFACE, "Face", "m", "()V", true);
        }).fails("Main", AbstractMethodError.class, start + "'abstract void m()' of interface Face.");
    upper().add(0, "Root", OBJECT, "", declaring(0, "()V"))
        .add(ACC_ABSTRACT, "Middle", "Root", "", declaring(ACC_ABSTRACT, "()V")).add(0, "Leaf", "Middle", "")
        .main(code -> {
          create(code, "Leaf");
          code.visitMethodInsn(INVOKEVIRTUAL, "Root", "m", "()V", false);
        }).fails("Main", AbstractMethodError.class,
            start + "'void m()' of class Root. Selected method is 'abstract void Middle.m()'.");
  }

  /** Two loaders that each have a class p.X. Only the upper one has loaded it. */
  static Layer rivals() throws Exception {
    Layer upper = upper().add(ACC_PUBLIC, "p/X", OBJECT, "")
        .add(ACC_PUBLIC, "p/Base", OBJECT, "", declaring(ACC_PUBLIC, "(Lp/X;)V")
            .andThen(writer -> writer.visitField(ACC_PUBLIC | ACC_STATIC, "f", "Lp/X;", null, null)))
        .add(INTERFACE, "p/Face", OBJECT, "", declaring(ACC_PUBLIC, "(Lp/X;)V"));
    upper.loadClass("p.X");
    return new Layer("lower", upper).add(ACC_PUBLIC, "p/X", OBJECT, "");
  }

  static Layer disagreeing() throws Exception {
    Layer lower = rivals();
    lower.loadClass("p.X");
    return lower;
  }

  static void loaderConstraints() throws Exception {
    String start = "loader constraint violation";
    String conflict = " have different Class objects for the type p.X used in the signature ";
    String places = "(Main" + LOWER_PLACE + "; p.Base" + UPPER_PLACE + ")";
    Consumer<MethodVisitor> readField = code -> code.visitFieldInsn(GETSTATIC, "p/Base", "f", "Lp/X;");
    disagreeing().main(readField).fails("Main", LinkageError.class,
        start + ": when resolving field \"f\" of type p.X, the class loader 'lower' of the current class, Main, and the "
            + "class loader 'upper' for the field's defining class, p.Base, have different Class objects for type p.X "
            + places);
    disagreeing().main(code -> {
      Forge.emit(code, ACONST_NULL, ACONST_NULL);
      code.visitMethodInsn(INVOKEVIRTUAL, "p/Base", "m", "(Lp/X;)V", false);
    }).fails("Main", LinkageError.class,
        start + ": when resolving method 'void p.Base.m(p.X)' the class loader 'lower' of the current class, Main, and "
            + "the class loader 'upper' for the method's defining class, p/Base," + conflict.replace("p.X", "p/X") + places);
    disagreeing().add(0, "Main", "p/Base", "", declaring(ACC_PUBLIC, "(Lp/X;)V")).fails("Main", LinkageError.class,
        start + " for class Main: when selecting overriding method 'void Main.m(p.X)' the class loader 'lower' of the "
            + "selected method's type Main, and the class loader 'upper' for its super type p.Base" + conflict + places);
    disagreeing().add(0, "Main", OBJECT, "p/Face", declaring(ACC_PUBLIC, "(Lp/X;)V")).fails("Main", LinkageError.class,
        start + " in interface itable initialization for class Main: when selecting method 'void p.Face.m(p.X)' the "
            + "class loader 'upper' for super interface p.Face, and the class loader 'lower' of the selected method's "
            + "class, Main" + conflict + "(p.Face" + UPPER_PLACE + "; Main" + LOWER_PLACE + ")");

    Layer bound = rivals().main(readField);
    Class.forName("Main", true, bound);
    bound.fails("p.X", LinkageError.class, start + ": loader 'lower' wants to load class p.X. A different class with the "
        + "same name was previously loaded by 'upper'. (p.X" + UPPER_PLACE + ")");
    Check.equal("loader 'lower' attempted duplicate class definition for Main. (Main" + LOWER_PLACE + ")",
        Check.thrown(LinkageError.class, () -> bound.define("Main")).getMessage().replaceAll(" @\\p{XDigit}+", ""));

    // Of two conflicting defaults neither is selected, so the loaders need not agree.
    Class.forName("Main", true, disagreeing().add(INTERFACE, "Rival", OBJECT, "", declaring(ACC_PUBLIC, "(Lp/X;)V"))
        .add(0, "Main", OBJECT, "p/Face Rival"));
  }

  static void versions() {
    Layer upper = upper().add(0, "New", OBJECT, "").add(0, "Odd", OBJECT, "");
    int newest = V17 + Check.RELEASE - 17;
    upper.files.get("New")[7] = (byte) (newest + 1);
    upper.fails("New", UnsupportedClassVersionError.class, "New has been compiled by a more recent version of the Java "
        + "Runtime (class file version " + (newest + 1) + ".0), this version of the Java Runtime only recognizes class file "
        + "versions up to " + newest + ".0");
    upper.files.get("Odd")[5] = 1;
    upper.fails("Odd", UnsupportedClassVersionError.class,
        "Odd (class file version 61.1) was compiled with an invalid non-zero minor version");
  }

  static void moduleConstants() {
    upper().add(0, "Stray", OBJECT, "", writer -> writer.newModule("m"))
        .fails("Stray", ClassFormatError.class, "Unknown constant tag 19 in class file Stray");
    upper().add(ACC_MODULE, "Info", OBJECT, "", writer -> writer.newPackage("p"))
        .fails("Info", NoClassDefFoundError.class, "Info is not a class because access_flag ACC_MODULE is set");
    upper().add(ACC_PUBLIC, "Outer", OBJECT, "", writer -> writer.visitInnerClass("Outer$In", "Outer", "In", ACC_MODULE))
        .fails("Outer", NoClassDefFoundError.class, "Outer is not a class because access_flag ACC_MODULE is set");
    Layer made = upper().add(INTERFACE, "Made", OBJECT, "", writer -> writer.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "<init>", "()V", null, null));
    Check.contains(Check.thrown(ClassFormatError.class, () -> made.define("Made")).getMessage(), "Interface cannot have a method named <init>");
  }

  public static void main(String[] args) throws Exception {
    supertypes();
    nests();
    abstractMethods();
    loaderConstraints();
    versions();
    moduleConstants();
  }
}
