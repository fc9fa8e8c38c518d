// Redefines classes that are hot, running, reflected and part of the JDK, and checks that old versions are freed.
// modes: default
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.function.IntSupplier;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

public class Redefinitions {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Label {
    String value();

    long size();
  }

  static final class Box1 {
    int first = 1;
    int second = 2;

    @Label(value = "old", size = 1)
    int get() { return first; }

    void touch() {}

    static String around(Runnable action) {
      action.run();
      return "old body";
    }

    static Throwable trace() { return new Throwable(); }

    static Throwable same() { return new Throwable(); }

    static IntSupplier supplier() { return () -> 1; }
  }

  static final class Box2 {
    int first;
    int second;

    static String around(Runnable action) {
      action.run();
      return "a new body";
    }

    @Label(value = "new", size = 1L << 40)
    int get() { return second; }

    void touch() { first++; }

    static Throwable trace() { return new Error(); }

    static Throwable same() { return new Throwable(); }

    static IntSupplier supplier() { return (IntSupplier & Cloneable) () -> 2; }
  }

  static class Peer1 { static int value() { return 1; } }

  static class Peer2 { static int value() { return 2; } }

  static void become(Class<?> edition) {
    try {
      Instrumented.redefine(Box1.class, edition);
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  static int use(Box1 box) {
    int sum = 0;
    for (int i = 0; i < 20_000; i++) {
      box.touch();
      sum += box.get();
    }
    return sum;
  }

  static int line(Throwable thrown) { return thrown.getStackTrace()[0].getLineNumber(); }

  static void trivialAndInlinedMethodsChange() {
    Box1 box = new Box1();
    for (int i = 0; i < 10; i++) Check.equal(20_000, use(box));
    become(Box2.class);
    Check.equal(40_000, use(box));
    Check.equal(20_001, box.first);
  }

  static void framesAndTracesKeepTheirVersion() {
    become(Box2.class);
    Throwable old = Box1.trace();
    Runnable replaceAndCollect = () -> {
      become(Box1.class);
      System.gc();
    };
    Check.equal("a new body", Box1.around(replaceAndCollect));
    Check.equal("old body", Box1.around(System::gc));
    Check.equal(line(Box2.trace()), line(old));
    become(Box2.class);
    Check.equal(line(Box2.same()), line(Box1.same()));
  }

  static void annotationsOutlastTheirVersion() throws Exception {
    become(Box2.class);
    Method unparsed = Box1.class.getDeclaredMethod("get");
    become(Box1.class);
    System.gc();
    Check.equal("new", unparsed.getAnnotation(Label.class).value());
    Check.equal(1L << 40, unparsed.getAnnotation(Label.class).size());
    Check.equal("old", Box1.class.getDeclaredMethod("get").getAnnotation(Label.class).value());
  }

  static byte[] rewrite(byte[] file, String method, int replaced, int... opcodes) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    Forge.read(file).accept(new ClassVisitor(Opcodes.ASM9, writer) {
      @Override
      public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        MethodVisitor code = super.visitMethod(access, name, descriptor, signature, thrown);
        return !name.equals(method) ? code : new MethodVisitor(Opcodes.ASM9, code) {
          @Override
          public void visitInsn(int opcode) {
            Forge.emit(code, opcode == replaced ? opcodes : new int[] {opcode});
          }
        };
      }
    }, 0);
    return writer.toByteArray();
  }

  static void aRefusalChangesNothing() throws Exception {
    byte[] unverifiable = rewrite(Instrumented.edit(Box1.class, Box1.class), "get", Opcodes.IRETURN, Opcodes.ARETURN);
    ClassDefinition good = new ClassDefinition(Peer1.class, Instrumented.edit(Peer1.class, Peer2.class));
    Check.thrown(VerifyError.class,
        () -> Instrumented.instrumentation.redefineClasses(good, new ClassDefinition(Box1.class, unverifiable)));
    Check.equal(1, Peer1.value());
  }

  static double roots() {
    double sum = 0;
    for (int i = 0; i < 50_000; i++) sum += Math.sqrt(4);
    return sum;
  }

  static void anIntrinsicGivesWayToNewBytecode() throws Exception {
    for (int i = 0; i < 5; i++) Check.equal(100_000.0, roots());
    ClassFileTransformer negate = new ClassFileTransformer() {
      @Override
      public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
        return old == Math.class ? rewrite(file, "sqrt", Opcodes.DRETURN, Opcodes.DNEG, Opcodes.DRETURN) : null;
      }
    };
    Instrumented.instrumentation.addTransformer(negate, true);
    Instrumented.instrumentation.retransformClasses(Math.class, Object.class, String.class);
    Check.equal(-100_000.0, roots());
    Instrumented.instrumentation.removeTransformer(negate);
    Instrumented.instrumentation.retransformClasses(Math.class);
    Check.equal(100_000.0, roots());
  }

  static long metadataAfter(int redefinitions) {
    for (int i = 0; i < redefinitions; i++) {
      become(i % 2 == 0 ? Box1.class : Box2.class);
      Check.equal(1 + i % 2, Box1.supplier().getAsInt());
    }
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace"))
        .findAny().get().getUsage().getUsed();
  }

  static void oldVersionsAreFreed() {
    metadataAfter(100);
    long before = metadataAfter(100);
    long growth = metadataAfter(600) - before;
    Check.that(growth < 300_000, "600 versions have left " + growth + " bytes");
  }

  public static class Program {
    public static void main(String[] args) throws Exception {
      trivialAndInlinedMethodsChange();
      framesAndTracesKeepTheirVersion();
      annotationsOutlastTheirVersion();
      aRefusalChangesNothing();
      anIntrinsicGivesWayToNewBytecode();
      oldVersionsAreFreed();
    }
  }

  public static class Dumping {
    public static void main(String[] args) {
      become(Box2.class);
      Box1.around(() -> {
        become(Box1.class);
        Check.thrown(NegativeArraySizeException.class, () -> System.out.println(new int[args.length - 1]));
      });
    }
  }

  static void theInspectorShowsVersions() throws Exception {
    Instrumented.run(Dumping.class, "-Xmx16m", "-Xdump:system:events=systhrow,filter=*NegativeArraySize*,file=versions.dmp");
    int[] line = {0};
    Box2.around(() -> line[0] = new Throwable().getStackTrace()[1].getLineNumber());
    Inspector.find(Inspector.inspect("versions.dmp", "stack", "main"), "Box1.around.* line " + line[0] + " .* body obsolete");
    Inspector.find(Inspector.inspect("versions.dmp", "classforname", "Redefinitions$Box1"), "(?s)age older.*around[^\n]* obsolete.*age newest");
  }

  public static void main(String[] args) throws Exception {
    theInspectorShowsVersions();
    Instrumented.run(Program.class, "-Xint");
    Instrumented.run(Program.class, "-Xjit:count=20,sync,verify");
  }
}
