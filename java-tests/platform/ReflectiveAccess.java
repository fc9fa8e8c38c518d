import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Set;

public class ReflectiveAccess {
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.TYPE_USE, ElementType.RECORD_COMPONENT, ElementType.METHOD, ElementType.PARAMETER})
  @interface Mark {
    long big() default 1L << 40;

    double half() default 0.5;

    String value() default "plain";
  }

  sealed interface Shape permits Point {}

  private record Point(@Mark("x") int x, List<String> tags) implements Shape {}

  static double sum(long a, @Mark("b") float b, double c) throws IllegalStateException {
    if (a < 0) throw new IllegalStateException();
    return a + b + c;
  }

  static void classes() {
    Check.equal("private static final", Modifier.toString(Point.class.getModifiers()));
    Check.equal("private abstract final", Modifier.toString(Point[][].class.getModifiers()));
    Check.equal(new Class<?>[] {Point.class}, Shape.class.getPermittedSubclasses());
    Check.equal(Set.of(Mark.class, Shape.class, Point.class), Set.of(ReflectiveAccess.class.getDeclaredClasses()));
    Check.equal(ReflectiveAccess.class, Point.class.getNestHost());
    class Local {}
    Check.equal("Local", Local.class.getSimpleName());
    Check.equal("classes", Local.class.getEnclosingMethod().getName());
    Check.equal(null, Local.class.getDeclaringClass());

    RecordComponent[] components = Point.class.getRecordComponents();
    Check.equal("x", components[0].getAnnotation(Mark.class).value());
    Check.equal(1L << 40, components[0].getAnnotatedType().getAnnotation(Mark.class).big());
    Check.equal("java.util.List<java.lang.String>", components[1].getGenericType().toString());
    Check.equal("tags", components[1].getAccessor().getName());
  }

  static void calls() throws Exception {
    Method sum = ReflectiveAccess.class.getDeclaredMethod("sum", long.class, float.class, double.class);
    Check.equal(0.5, sum.getParameters()[1].getAnnotation(Mark.class).half());
    Check.equal(new Class<?>[] {IllegalStateException.class}, sum.getExceptionTypes());
    // After fifteen calls the JDK generates an accessor class, which must behave the same.
    for (int i = 0; i < 5; i++) {
      Check.equal(67.5, sum.invoke(null, 'A', (byte) 1, 1.5f));
      Check.thrown(IllegalArgumentException.class, () -> sum.invoke(null, 1.0, 1, 1));
      Check.thrown(IllegalArgumentException.class, () -> sum.invoke(null, null, 1, 1));
      Check.thrown(IllegalArgumentException.class, () -> sum.invoke(null, 1));
      Check.thrown(InvocationTargetException.class, () -> sum.invoke(null, -1, 1, 1));
    }
    Method polymorphic = MethodHandle.class.getMethod("invokeExact", Object[].class);
    Check.Action call = () -> polymorphic.invoke(MethodHandles.zero(int.class), (Object) new Object[0]);
    Check.equal(
        UnsupportedOperationException.class, Check.thrown(InvocationTargetException.class, call).getCause().getClass());
    Check.thrown(InstantiationException.class, () -> Number.class.getConstructor().newInstance());
  }

  static void arrays() {
    short[] shorts = {-3};
    Check.equal(-3.0, Array.getDouble(shorts, 0));
    Array.setByte(shorts, 0, (byte) -7);
    Check.equal((short) -7, Array.get(shorts, 0));
    Check.thrown(IllegalArgumentException.class, () -> Array.getChar(shorts, 0));
    Check.thrown(IllegalArgumentException.class, () -> Array.set(shorts, 0, 'c'));
    Check.thrown(IllegalArgumentException.class, () -> Array.set(new String[1], 0, 1));
    Check.thrown(ArrayIndexOutOfBoundsException.class, () -> Array.get(shorts, 1));
    Check.equal(new int[2][3], Array.newInstance(int.class, 2, 3));
    Check.thrown(IllegalArgumentException.class, () -> Array.newInstance(int[].class, new int[255]));
    Check.thrown(NegativeArraySizeException.class, () -> Array.newInstance(int.class, 0, -1));
  }

  public static void main(String[] args) throws Exception {
    classes();
    calls();
    arrays();
  }
}
