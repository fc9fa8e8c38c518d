// extra-modes: concurrent
// since: 21
// options: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Invalid code is not freed while a frozen frame needs it, even if an earlier collection found that none did. */
public class FrozenCodeIsKept {
  static final ContinuationScope SCOPE = new ContinuationScope("test");

  static class Step {
    int of(int n) {
      return n + 1;
    }
  }

  static class LateStep extends Step {
    @Override
    int of(int n) {
      return n * 7;
    }
  }

  static Step step = new Step();
  static int result;

  static int work(int n) {
    Continuation.yield(SCOPE);
    return step.of(n);
  }

  static Continuation park() {
    Continuation continuation = new Continuation(SCOPE, () -> result = work(3));
    continuation.run();
    return continuation;
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 30_000; i++) park().run();
    System.gc();  // nothing is parked, so every token dies
    Continuation parked = park();
    step = (Step) Class.forName("FrozenCodeIsKept$LateStep").getDeclaredConstructor().newInstance();
    new Forge().add(Forge.V17, "Guest", "java/lang/Object", members -> {}).loadClass("Guest");
    System.gc();  // a collection that unloads a loader also frees invalid code
    parked.run();
    Check.equal(21, result);
  }
}
