// With -XX:+AllowEnhancedClassRedefinition, a redefinition may add and remove methods.
// modes: default
import java.lang.instrument.ClassDefinition;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

public class AddedMethods {
  interface Named {
    default String name() { return "default"; }
  }

  static class Base {
    String kind() { return "base"; }

    static String shared() { return "base"; }
  }

  static class Item1 extends Base implements Named {
    public String describe() { return "plain"; }
  }

  static class Item2 extends Base implements Named {
    Item2() {}

    public Item2(int unused) {}

    public String describe() {
      Supplier<String> lambda = () -> secret() + extra();
      return lambda.get();
    }

    private String secret() { return "secret "; }

    public String extra() { return "extra"; }

    @Override
    String kind() { return "item"; }

    @Override
    public String name() { return "own"; }
  }

  static class Item3 extends Base implements Named {
    public String describe() { return "hides"; }

    static String shared() { return "item"; }
  }

  static class Early extends Item1 {
    String above() { return super.kind(); }
  }

  static class Late extends Item1 {
    public String extra() { return "late"; }
  }

  static class Step1 {
    static Supplier<String> next() { return () -> "old lambda"; }
  }

  static class Step2 {
    static Supplier<String> next() { return null; }
  }

  static class Scale1 {
    int factor = 7;

    Supplier<Object> next() { return () -> 1; }
  }

  static class Scale2 {
    int factor = 7;

    Supplier<Object> next() { return () -> factor; }
  }

  public static class Token {}

  public static class Taker {
    public void take(Token token) {}
  }

  public static class Guest1 extends Taker {}

  public static class Guest2 extends Taker {
    @Override
    public void take(Token token) {}
  }

  static class OwnCopies extends ClassLoader {
    Class<?> copy(Class<?> type) throws Exception {
      byte[] file = Instrumented.edit(type, type);
      return defineClass(null, file, 0, file.length);
    }
  }

  static void lambdaMayBeginToUseThis() throws Exception {
    Supplier<Object> first = new Scale1().next();
    Check.equal(1, first.get());
    Instrumented.redefine(Scale1.class, Scale2.class);
    Supplier<Object> second = new Scale1().next();
    Check.equal(7, second.get());
    Instrumented.redefine(Scale1.class, Scale1.class);
    System.gc();
    Check.equal("1 7 1", first.get() + " " + second.get() + " " + new Scale1().next().get());
  }

  static void overrideMustMeanTheSameClasses() throws Exception {
    OwnCopies loader = new OwnCopies();
    Check.that(loader.copy(Token.class) != Token.class, "the loader has a Token of its own");
    ClassDefinition edit = new ClassDefinition(loader.copy(Guest1.class), Instrumented.edit(Guest1.class, Guest2.class));
    Check.thrown(UnsupportedOperationException.class, () -> Instrumented.instrumentation.redefineClasses(edit));
  }

  static void lastFileOfAClassCounts() throws Exception {
    Instrumented.instrumentation.redefineClasses(
        new ClassDefinition(Scale1.class, Instrumented.edit(Scale1.class, Scale1.class)),
        new ClassDefinition(Scale1.class, Instrumented.edit(Scale1.class, Scale2.class)));
    Check.equal(7, new Scale1().next().get());
  }

  static byte[] nestClass(String name, Consumer<ClassWriter> addNest) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, name, null, "java/lang/Object", null);
    addNest.accept(writer);
    return writer.toByteArray();
  }

  static void reflectionSeesAnAddedNestMember() throws Exception {
    Class<?> host = MethodHandles.lookup().defineClass(nestClass("Host", writer -> {}));
    Check.equal(new Class<?>[] {host}, host.getNestMembers());
    Instrumented.instrumentation.redefineClasses(
        new ClassDefinition(host, nestClass("Host", writer -> writer.visitNestMember("Host$1"))));
    Class<?> member = MethodHandles.lookup().defineClass(nestClass("Host$1", writer -> writer.visitNestHost("Host")));
    Check.equal(new Class<?>[] {host, member}, host.getNestMembers());
    Check.equal(host, member.getNestHost());

    WeakReference<Class<?>> strong = new WeakReference<>(MethodHandles.privateLookupIn(host, MethodHandles.lookup())
        .defineHiddenClass(nestClass("Mate", writer -> {}), true, ClassOption.NESTMATE, ClassOption.STRONG).lookupClass());
    System.gc();
    Check.that(strong.get() != null, "a program's own strong nestmate stays loaded");
  }

  static String hot(Supplier<String> work) {
    String result = work.get();
    for (int i = 0; i < 3000; i++) Check.equal(result, work.get());
    return result;
  }

  public static class Enhanced {
    public static void main(String[] args) throws Throwable {
      Early early = new Early();
      Supplier<String> all = () -> String.join(",", early.describe(), ((Base) early).kind(), ((Named) early).name(), early.above());
      Check.equal("plain,base,default,base", hot(all));
      Check.thrown(UnsupportedOperationException.class, () -> Instrumented.redefine(Item1.class, Item3.class));
      Instrumented.redefine(Item1.class, Item2.class);
      Check.equal("secret extra,item,own,item", hot(all));

      // Many classes of receiver make the compiler select the added method by its name.
      Item1[] items = {new Late(), early, new Item1(), new Item1() {}, new Late() {}, new Early() {}};
      for (int i = 0; i < 6000; i++) {
        Check.equal(items[i % 6] instanceof Late ? "secret late" : "secret extra", items[i % 6].describe());
      }
      Check.equal("late", Item1.class.getMethod("extra").invoke(items[0]));
      Check.equal("late", (String) MethodHandles.lookup()
          .findVirtual(Item1.class, "extra", MethodType.methodType(String.class)).invokeExact(items[0]));
      Check.equal("own", Item1.class.getConstructor(int.class).newInstance(1).name());
      Check.thrown(UnsupportedOperationException.class, () -> Instrumented.redefine(Item1.class, Item1.class));

      Supplier<String> old = Step1.next();
      Instrumented.redefine(Step1.class, Step2.class);
      System.gc();
      Check.equal(1, Step1.class.getDeclaredMethods().length);
      Check.equal("old lambda", old.get());

      lambdaMayBeginToUseThis();
      overrideMustMeanTheSameClasses();
      lastFileOfAClassCounts();
      reflectionSeesAnAddedNestMember();
    }
  }

  public static class Standard {
    public static void main(String[] args) {
      Check.contains(Check.thrown(UnsupportedOperationException.class,
          () -> Instrumented.redefine(Item1.class, Item2.class)).getMessage(), "add a method");
      Check.contains(Check.thrown(UnsupportedOperationException.class,
          () -> Instrumented.redefine(Step1.class, Step2.class)).getMessage(), "delete a method");
    }
  }

  public static class AsOnHotSpot {
    public static void main(String[] args) throws Exception {
      Check.thrown(UnsupportedOperationException.class, () -> Instrumented.redefine(Item1.class, Item2.class));
      Supplier<String> old = Step1.next();
      Check.equal("old lambda", hot(old));
      Instrumented.redefine(Step1.class, Step2.class);
      for (int i = 0; i < 3000; i++) Check.thrown(NoSuchMethodError.class, old::get);
      Instrumented.redefine(Step1.class, Step1.class);
      Check.equal("old lambda", hot(old));
    }
  }

  public static void main(String[] args) throws Exception {
    Instrumented.run(Standard.class);
    Instrumented.run(AsOnHotSpot.class, "-XX:+AllowRedefinitionToAddDeleteMethods", "-Xjit:count=20,sync,verify");
    Launch traced = Instrumented.run(Enhanced.class, "-XX:+AllowEnhancedClassRedefinition", "-Xint", "-Xtrace:methods=*.secret");
    Check.contains(traced.err(), "AddedMethods$Item1.secret");
    Instrumented.run(Enhanced.class, "-XX:+AllowEnhancedClassRedefinition", "-Xjit:count=20,sync,verify");
  }
}
