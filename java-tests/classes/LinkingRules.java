import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** Rules that only separately compiled classes can break. */
public class LinkingRules implements Opcodes {
  static final String OBJECT = "java/lang/Object";

  public static class Shared {}

  public static class Library {
    private static int secret = 1;

    public static Shared make() { return new Shared(); }
  }

  public sealed interface Closed permits Only {}
  public record Only() implements Closed {}
  public interface Left { default int pick() { return 1; } }
  public interface Right { default int pick() { return 2; } }

  static Class<?> implementing(String... interfaces) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, ACC_PUBLIC, "T", null, OBJECT, interfaces);
    return new Forge().define(writer.toByteArray());
  }

  static void loaderConstraints() throws Throwable {
    Forge forge = new Forge().add(V17, "LinkingRules$Shared", OBJECT, w -> {});
    forge.add(V17, "T", OBJECT, w -> Forge.method(w, ACC_PUBLIC | ACC_STATIC, "run", "()I", 1, 0, code -> {
      code.visitMethodInsn(INVOKESTATIC, "LinkingRules$Library", "make", "()LLinkingRules$Shared;", false);
      Forge.emit(code, POP, ICONST_1, IRETURN);
    }));
    Check.equal(1, forge.call("T"));
    byte[] impostor = forge.files.get("LinkingRules$Shared");
    Check.contains(Check.thrown(LinkageError.class, () -> forge.define(impostor)).getMessage(), "loader constraint");
  }

  /** A loader whose class Link`number` passes a Token to its parent's, without loading Token. */
  static Forge link(Forge parent, int number) throws Throwable {
    Forge forge = new Forge(parent).add(V17, "Link" + number, OBJECT, w -> {
      Forge.method(w, ACC_PUBLIC | ACC_STATIC, "take", "(LToken;)V", 0, 1, code -> code.visitInsn(RETURN));
      Forge.method(w, ACC_STATIC, "<clinit>", "()V", 1, 0, code -> {
        code.visitInsn(ACONST_NULL);
        code.visitMethodInsn(INVOKESTATIC, "Link" + (parent == null ? number : 0), "take", "(LToken;)V", false);
        code.visitInsn(RETURN);
      });
    });
    Class.forName("Link" + number, true, forge);
    return forge;
  }

  // Siblings must agree because each agrees with the parent. Another family is free to differ.
  static void constraintsAreTransitive() throws Throwable {
    byte[] token = new Forge().add(V17, "Token", OBJECT, w -> {}).files.get("Token");
    Forge parent = link(null, 0), first = link(parent, 1), second = link(parent, 2), stranger = link(link(null, 0), 1);
    for (int i = 3; i < 10; i++) link(parent, i);
    System.gc();
    first.define(token);
    for (Forge bound : new Forge[] {parent, second}) Check.thrown(LinkageError.class, () -> bound.define(token));
    stranger.define(token);
    java.lang.ref.Reference.reachabilityFence(first);
  }

  public static void main(String[] args) throws Throwable {
    loaderConstraints();
    constraintsAreTransitive();
    Check.contains(Check.thrown(IllegalAccessError.class, () -> Forge.run(V17, 1, 0, code -> {
      code.visitFieldInsn(GETSTATIC, "LinkingRules$Library", "secret", "I");
      code.visitInsn(IRETURN);
    })).getMessage(), "private field LinkingRules$Library.secret");
    Check.contains(Check.thrown(IncompatibleClassChangeError.class, () -> implementing("LinkingRules$Closed")).getMessage(), "sealed");

    var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    Left both = (Left) ((sun.misc.Unsafe) field.get(null)).allocateInstance(implementing("LinkingRules$Left", "LinkingRules$Right"));
    Check.contains(Check.thrown(IncompatibleClassChangeError.class, both::pick).getMessage(), "Conflicting default methods");

    Forge cycle = new Forge().add(V17, "A", "B", w -> {}).add(V17, "B", "A", w -> {});
    Check.thrown(ClassCircularityError.class, () -> cycle.loadClass("A"));

    // A failed resolution stays failed, even when the class turns up.
    Forge late = new Forge().add(V17, "T", OBJECT, w -> Forge.method(w, ACC_PUBLIC | ACC_STATIC, "run", "()I", 1, 0, code -> {
      code.visitTypeInsn(NEW, "Late");
      Forge.emit(code, POP, ICONST_0, IRETURN);
    }));
    Check.thrown(NoClassDefFoundError.class, () -> late.call("T"));
    late.add(V17, "Late", OBJECT, w -> {}).loadClass("Late");
    Check.thrown(NoClassDefFoundError.class, () -> late.call("T"));
  }
}
