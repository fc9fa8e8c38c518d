// options: --add-opens=java.base/java.lang=ALL-UNNAMED
import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** LiveStackFrame gives the locals, operands and monitors of interpreted and compiled frames alike. */
public class LiveFrames {
  static final int DEPTH = 40; // more than one batch of the walk
  static final long WIDE = 0x1234_0000_5678L;
  static List<StackFrame> frames;

  static Object call(String type, String name, Object receiver) throws Exception {
    Method method = Class.forName("java.lang." + type).getMethod(name);
    method.setAccessible(true);
    return method.invoke(receiver);
  }

  /** With each primitive slot as a Long. */
  static List<Object> read(StackFrame frame, String getter) throws Exception {
    Object[] slots = ((Object[]) call("LiveStackFrame", getter, frame)).clone();
    for (int i = 0; i < slots.length; i++) {
      if (slots[i] != null && slots[i].getClass().getName().contains("PrimitiveSlot"))
        slots[i] = call("LiveStackFrame$PrimitiveSlot", "longValue", slots[i]);
    }
    return Arrays.asList(slots);
  }

  static StackWalker walker() throws Exception {
    Method factory = Class.forName("java.lang.LiveStackFrame").getMethod("getStackWalker", Set.class);
    factory.setAccessible(true);
    return (StackWalker) factory.invoke(null, Set.of());
  }

  static int walk() throws Exception {
    frames = walker().walk(stream -> {
      System.gc();
      return stream.filter(frame -> frame.getMethodName().equals("descend")).toList();
    });
    return 0;
  }

  static int use(Object text, int constant, long wide, int result) {
    return text.hashCode() + constant + (int) wide + result;
  }

  static int descend(int depth, long wide, String text, Object lock) throws Exception {
    synchronized (lock) {
      return use(text, 77, wide, depth == 0 ? walk() : descend(depth - 1, wide, text, lock))
          + use(text, depth, wide, lock.hashCode());
    }
  }

  public static void main(String[] args) throws Exception {
    String text = new String("young");
    Object lock = new Object();
    descend(DEPTH, WIDE, text, lock);
    Check.equal(DEPTH + 1, frames.size());
    for (int depth = 0; depth <= DEPTH; depth++) {
      StackFrame frame = frames.get(depth);
      Check.equal(List.of((long) depth, 0L, WIDE, text, lock), read(frame, "getLocals").subList(0, 5));
      Check.equal(List.of(text, 77L, 0L, WIDE), read(frame, "getStack"));
      Check.equal(List.of(lock), read(frame, "getMonitors"));
    }

    // With no branch before the call, the interpreter has not copied the operands to the stack.
    pending(text, WIDE);
  }

  static void pending(String text, long wide) throws Exception {
    Check.equal(use(text, 77, wide, 0), use(text, 77, wide, checkCaller(text)));
  }

  static int checkCaller(String text) throws Exception {
    StackFrame caller = walker().walk(stream -> stream.skip(1).findFirst().get());
    Check.equal(List.of(text, 77L, 0L, WIDE), read(caller, "getStack").subList(1, 5));
    return 0;
  }
}
