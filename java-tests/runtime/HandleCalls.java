// extra-modes: wide
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.List;

/** Each linker of java.lang.invoke, and the unloading of a hidden class on its own. */
public class HandleCalls {
  static volatile long counter;

  static class Disposable {}

  private String secret(double value) { return "secret " + value; }

  static WeakReference<Class<?>> defineHidden() throws Exception {
    try (var in = Disposable.class.getResourceAsStream("HandleCalls$Disposable.class")) {
      return new WeakReference<>(MethodHandles.lookup().defineHiddenClass(in.readAllBytes(), true).lookupClass());
    }
  }

  public static void main(String[] args) throws Throwable {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle max = lookup.findStatic(Math.class, "max", MethodType.methodType(long.class, long.class, long.class));
    MethodHandle text = lookup.findVirtual(Object.class, "toString", MethodType.methodType(String.class));
    MethodHandle size = lookup.findVirtual(List.class, "size", MethodType.methodType(int.class));
    MethodHandle secret = lookup.findVirtual(HandleCalls.class, "secret", MethodType.methodType(String.class, double.class));
    VarHandle count = lookup.findStaticVarHandle(HandleCalls.class, "counter", long.class);
    MutableCallSite site = new MutableCallSite(MethodHandles.constant(int.class, 0));
    MethodHandle current = site.dynamicInvoker();
    for (int i = 0; i < 300; i++) {
      Check.equal(1L << 40, (long) max.invokeExact((long) i, 1L << 40));
      Check.equal("[" + i + "]", text.invoke(List.of(i)));
      Check.equal(2, (int) size.invokeExact(List.of(i, i)));
      Check.equal("secret 0.5", secret.invoke(new HandleCalls(), 0.5f));
      Check.equal((long) i, (long) count.getAndAdd(1L));
      Check.equal(i / 100, (int) current.invokeExact());
      if (i % 100 == 99) site.setTarget(MethodHandles.constant(int.class, i / 100 + 1));
    }
    Check.thrown(NullPointerException.class, () -> size.invoke(null));

    WeakReference<Class<?>> hidden = defineHidden();
    for (int i = 0; i < 10 && !hidden.refersTo(null); i++) System.gc();
    Check.that(hidden.refersTo(null), "the hidden class was unloaded");
  }
}
