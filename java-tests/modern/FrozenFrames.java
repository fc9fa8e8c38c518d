// since: 21
// options: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// extra-modes: wide
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Frames of every tier keep their values while a continuation is frozen, moved to other threads and invalidated. */
public class FrozenFrames {
  static final ContinuationScope OUTER = new ContinuationScope("outer"), INNER = new ContinuationScope("inner");

  record Box(long value, Box below) {}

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
  static boolean yields;
  static Object sink;

  static void pause() {
    if (yields) Continuation.yield(OUTER);
  }

  // Each kind of result, and more arguments than there are registers.
  static float asFloat(int depth, Box box) {
    return (float) asDouble(depth, box, 1, 2, 3, 4, 5, 6, 7, 8, 9) + 0.5f;
  }

  static double asDouble(int depth, Box box, long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    return asBox(depth, box).value % 1000 + 0.25 + a + b + c + d + e + f + g + h + i;
  }

  static Box asBox(int depth, Box below) {
    Box own = new Box(depth, below);
    pause();
    long rest = depth == 0 ? 0 : asLong(depth - 1, own);
    Check.that(own.below == below && own.value == depth, "the frame keeps its objects");
    return new Box(rest + step.of(depth), null);
  }

  static long asLong(int depth, Box box) {
    return (long) (asFloat(depth, box) * 4) + (1L << 40);
  }

  // Long enough to be replaced on the stack, twice, with a yield in every tier.
  static long loop() {
    long sum = 0;
    double half = 0;
    for (int i = 0; i < 300_000; i++) {
      Box box = new Box(i, null);
      if (i % 1000 == 0) sum += asLong(3, box);
      sum += box.value;
      half += 0.5;
    }
    return sum + (long) half;
  }

  static void runToEnd(Continuation continuation, int yieldsPerThread) throws InterruptedException {
    while (!continuation.isDone()) {
      Thread carrier = new Thread(() -> {
        for (int i = 0; i < yieldsPerThread && !continuation.isDone(); i++) {
          continuation.run();
          sink = new byte[10_000];
        }
      });
      carrier.start();
      carrier.join();
    }
  }

  static void valuesSurvive() throws Exception {
    long[] result = new long[1];
    yields = true;
    runToEnd(new Continuation(OUTER, () -> result[0] = loop()), 100);
    yields = false;
    Check.equal(loop(), result[0]);
  }

  static void invalidatedWhileFrozen() throws Exception {
    yields = true;
    runToEnd(new Continuation(OUTER, () -> {
      for (int i = 0; i < 3000; i++) asLong(10, null);
    }), Integer.MAX_VALUE);
    long[] result = new long[1];
    Continuation deep = new Continuation(OUTER, () -> result[0] = asLong(10, null));
    for (int i = 0; i <= 10; i++) deep.run();
    step = (Step) Class.forName("FrozenFrames$LateStep").getDeclaredConstructor().newInstance();
    System.gc();
    runToEnd(deep, 1);
    yields = false;
    Check.equal(asLong(10, null), result[0]);
  }

  static void nested() {
    List<String> log = new ArrayList<>();
    Continuation inner = new Continuation(INNER, () -> {
      Continuation.yield(OUTER);
      log.add("inner");
      Continuation.yield(INNER);
      throw new IllegalStateException("from inner");
    });
    Continuation outer = new Continuation(OUTER, () -> {
      inner.run();
      log.add("outer");
      inner.run();
    });
    outer.run();
    List<String> methods = outer.stackWalker().walk(frames -> frames.map(frame -> frame.getMethodName()).toList());
    Check.equal(2L, methods.stream().filter(name -> name.startsWith("lambda$nested")).count());
    Check.equal("from inner", Check.thrown(IllegalStateException.class, outer::run).getMessage());
    Check.equal(List.of("inner", "outer"), log);
  }

  static class Initializer {
    static {
      Check.contains(Check.thrown(IllegalStateException.class, () -> Continuation.yield(OUTER)).getMessage(), "NATIVE");
    }
  }

  static void pinned() {
    Continuation continuation = new Continuation(OUTER, () -> {
      new Initializer();
      synchronized (OUTER) {
        Check.that(Continuation.isPinned(OUTER), "a monitor pins a plain continuation");
        Check.contains(Check.thrown(IllegalStateException.class, () -> Continuation.yield(OUTER)).getMessage(), "MONITOR");
      }
      Continuation.pin();
      Check.contains(Check.thrown(IllegalStateException.class, () -> Continuation.yield(OUTER)).getMessage(), "CRITICAL");
      Continuation.unpin();
      Check.thrown(IllegalStateException.class, Continuation::unpin);
      Check.that(!Continuation.isPinned(OUTER), "nothing pins it now");
    });
    continuation.run();
    Check.that(continuation.isDone(), "it never yielded");
  }

  static int descend(int depth) {
    if (depth % 500 == 0) LockSupport.parkNanos(1);
    return descend(depth + 1) + 1;
  }

  static void overflow() throws InterruptedException {
    boolean[] caught = new boolean[1];
    Thread.startVirtualThread(() -> {
      Check.thrown(StackOverflowError.class, () -> descend(1));
      Thread.yield();
      caught[0] = true;
    }).join();
    Check.that(caught[0], "the thread goes on after an overflow");
  }

  public static void main(String[] args) throws Exception {
    valuesSurvive();
    invalidatedWhileFrozen();
    nested();
    pinned();
    overflow();
  }
}
