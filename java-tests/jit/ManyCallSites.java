// options: -Xjit:sync,count=5
// modes: default gc
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** Changing a call site invalidates the code that assumed its target, even after the site has moved in the heap. */
public class ManyCallSites {
  public static class User implements IntSupplier {
    public static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, -1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    public int getAsInt() {
      try {
        return (int) INVOKER.invokeExact();
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    byte[] bytes = User.class.getResourceAsStream("ManyCallSites$User.class").readAllBytes();
    List<IntSupplier> users = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      users.add((IntSupplier) MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getConstructor().newInstance());
    }
    for (int round = -1; round < 2; round++) {
      for (IntSupplier user : users) {
        for (int i = 0; i < 400; i++) Check.equal(round, user.getAsInt());
      }
      System.gc();
      for (IntSupplier user : users) {
        Check.equal(round, user.getAsInt());
        ((MutableCallSite) user.getClass().getField("SITE").get(null)).setTarget(MethodHandles.constant(int.class, round + 1));
      }
    }
  }
}
