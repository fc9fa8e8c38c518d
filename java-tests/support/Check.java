import java.util.Arrays;
import java.util.Objects;

/** Assertions for tests that check themselves. A failure is an uncaught error, so the exit status is 1. */
public final class Check {
  public interface Action {
    void run() throws Throwable;
  }

  /** The release of the running JDK, such as 21. */
  public static final int RELEASE = Integer.parseInt(System.getProperty("java.specification.version"));

  private Check() {}

  public static void that(boolean condition, String claim) {
    if (!condition) throw new AssertionError("not true: " + claim);
  }

  /** Arrays are compared by content. */
  public static void equal(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError("expected, actual: " + Arrays.deepToString(new Object[] {expected, actual}));
    }
  }

  public static void contains(String text, String fragment) {
    if (text == null || !text.contains(fragment)) throw new AssertionError("no \"" + fragment + "\" in: " + text);
  }

  public static <T extends Throwable> T thrown(Class<T> expected, Action action) {
    try {
      action.run();
    } catch (Throwable thrown) {
      if (expected.isInstance(thrown)) return expected.cast(thrown);
      throw new AssertionError("expected " + expected.getName(), thrown);
    }
    throw new AssertionError("expected " + expected.getName() + ", but nothing was thrown");
  }
}
