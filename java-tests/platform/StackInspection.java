import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.function.Supplier;

/** StackWalker, often enough for the frames to be compiled. */
public class StackInspection {
  static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  public static class Callee {
    public static Class<?> caller() {
      return WALKER.getCallerClass();
    }
  }

  static <T> T below(int frames, Supplier<T> bottom) {
    return frames == 0 ? bottom.get() : below(frames - 1, bottom);
  }

  static void walks() throws Exception {
    Check.equal(StackInspection.class, Callee.class.getMethod("caller").invoke(null));
    List<String> names = below(100, () -> WALKER.walk(frames -> frames.map(StackFrame::getMethodName).toList()));
    Check.equal("StackInspection.java", WALKER.walk(frames -> frames.findFirst()).orElseThrow().getFileName());
    Check.equal(104, names.size());
    Check.equal(List.of("below", "walks", "main"), names.subList(101, 104));
    // A deep walk reads the rest of the stack late, here from inside another walk.
    long depth = below(100, () -> WALKER.walk(frames -> frames.count()));
    Check.equal(depth, below(100, () -> WALKER.walk(outer -> WALKER.walk(inner -> outer.count()))));
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 300; i++) walks();
  }
}
