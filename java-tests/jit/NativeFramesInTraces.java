/** A native that compiled code does itself is still the first frame of what it throws. */
public class NativeFramesInTraces {
  static class Plain {
    Object copy() throws CloneNotSupportedException { return clone(); }
  }

  static void beginsIn(String method, Class<? extends Throwable> type, Check.Action action) {
    for (int round = 0; round < 3000; round++) {
      StackTraceElement top = Check.thrown(type, action).getStackTrace()[0];
      Check.that(top.getMethodName().equals(method) && top.isNativeMethod(), top + " is " + method);
    }
  }

  public static void main(String[] args) throws Exception {
    Object text = "text";
    beginsIn("arraycopy", ArrayStoreException.class, () -> System.arraycopy(text, 0, text, 0, 1));
    beginsIn("arraycopy", ArrayIndexOutOfBoundsException.class, () -> System.arraycopy(new int[1], 0, new int[1], 0, 2));
    beginsIn("clone", CloneNotSupportedException.class, () -> new Plain().copy());
    var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    var unsafe = (sun.misc.Unsafe) field.get(null);
    Class<?>[] abstractTypes = {Number.class};
    beginsIn("allocateInstance", InstantiationException.class, () -> unsafe.allocateInstance(abstractTypes[0]));
  }
}
