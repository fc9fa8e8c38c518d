// extra-modes: wide
import java.lang.reflect.Array;

/** Compiled code makes and measures arrays of any class by reflection, also after the unusual cases have come up. */
public class ReflectiveArrays {
  static class Late {}

  static Object make(Class<?> component, int length) {
    return Array.newInstance(component, length);
  }

  static int lengthOf(Object array) {
    return Array.getLength(array);
  }

  static int ofConstants(int length) {
    return Array.getLength(Array.newInstance(long.class, length)) + Array.getLength(Array.newInstance(String.class, 2));
  }

  static void heat(Class<?>... components) {
    for (int i = 0; i < 6000; i++) {
      Class<?> component = components[i % components.length];
      Object array = make(component, i % 9);
      Check.that(array.getClass().getComponentType() == component && lengthOf(array) == i % 9, "its class and length");
      Check.equal(i % 5 + 2, ofConstants(i % 5));
    }
  }

  static void failsIn(String method, Class<? extends Throwable> type, Check.Action action) {
    Check.equal(method, Check.thrown(type, action).getStackTrace()[0].getMethodName());
  }

  static void failures() {
    failsIn("newArray", NullPointerException.class, () -> make(null, 1));
    failsIn("newArray", NegativeArraySizeException.class, () -> make(int.class, -1));
    failsIn("newArray", NegativeArraySizeException.class, () -> ofConstants(-1));
    failsIn("newArray", IllegalArgumentException.class, () -> make(void.class, 1));
    failsIn("getLength", NullPointerException.class, () -> lengthOf(null));
    failsIn("getLength", IllegalArgumentException.class, () -> lengthOf("no array"));
    Check.thrown(OutOfMemoryError.class, () -> make(byte.class, Integer.MAX_VALUE));
  }

  public static void main(String[] args) {
    heat(String.class, int[].class);
    failures();
    heat(String.class, int.class, double.class, boolean.class, char.class);
    failures();
    heat(Late.class, long.class);
  }
}
