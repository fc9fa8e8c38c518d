// options: -Xjit:sync,count=20
// modes: default
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;

/**
 * A constant handle reaches a call of another type, on a path that never runs. Near the limit of inlining, the check of
 * the handle's type is left as a call, so the compiler does not see that the path is dead.
 */
public class MismatchedHandles {
  static final MethodHandle HALVE = find("halve", double.class, double.class);
  static final MethodHandle JOIN = find("join", String.class, String.class, long.class);
  static final MutableCallSite SITE = new MutableCallSite(methodType(int.class, int.class));
  static final MethodHandle ENTRY = SITE.dynamicInvoker();
  static volatile int takesDouble = 1, takesText = 2;

  static MethodHandle find(String name, Class<?> result, Class<?>... parameters) {
    try {
      return MethodHandles.lookup().findStatic(MismatchedHandles.class, name, methodType(result, parameters));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static double halve(double x) {
    return x / 2;
  }

  static String join(String text, long count) {
    return count > 0 ? text : "";
  }

  static int next(int i) {
    return i + 1;
  }

  static int apply(MethodHandle handle, int kind, int i) throws Throwable {
    return kind == 1 ? (int) (double) handle.invokeExact((double) i) : ((String) handle.invokeExact("abc", 1L)).length();
  }

  static int applyBoth(int i) throws Throwable {
    return apply(HALVE, takesDouble, i) + apply(JOIN, takesText, i);
  }

  static int enter(int i) throws Throwable {
    return (int) ENTRY.invokeExact(i);
  }

  public static void main(String[] args) throws Throwable {
    for (int depth = 46; depth <= 60; depth++) {
      MethodHandle chain = find("applyBoth", int.class, int.class);
      for (int i = 0; i < depth; i++) chain = MethodHandles.filterReturnValue(find("next", int.class, int.class), chain);
      SITE.setTarget(chain);
      for (int i = 0; i < 3000; i++) Check.equal((i + depth) / 2 + 3, enter(i));
    }
  }
}
