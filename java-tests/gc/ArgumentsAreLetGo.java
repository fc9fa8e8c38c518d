// options: -Xjit:sync,count=20,exclude=cold
// modes: default
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;

/** An interpreted caller does not keep alive what it has passed to a compiled method that is done with it. */
public class ArgumentsAreLetGo {
  static boolean collects;

  static boolean isFreed(WeakReference<Object> watched) {
    if (collects) System.gc();
    return watched.refersTo(null);
  }

  static boolean first(Object argument) {
    return isFreed(new WeakReference<>(argument));
  }

  static boolean onTheStack(long a, long b, long c, long d, long e, long f, long g, long h, double i, Object argument) {
    return isFreed(new WeakReference<>(argument));
  }

  boolean receiver() {
    return isFreed(new WeakReference<>(this));
  }

  static void cold(MethodHandle first) throws Throwable {
    Check.equal(collects, first(new Object()));
    Check.equal(collects, onTheStack(1, 2, 3, 4, 5, 6, 7, 8, 9, new Object()));
    Check.equal(collects, new ArgumentsAreLetGo().receiver());
    Check.equal(collects, (boolean) first.invokeExact(new Object()));
  }

  public static void main(String[] args) throws Throwable {
    MethodHandle first =
        MethodHandles.lookup().findStatic(ArgumentsAreLetGo.class, "first", MethodType.methodType(boolean.class, Object.class));
    for (int i = 0; i < 300; i++) cold(first);
    collects = true;
    cold(first);
  }
}
