// modes: default
// options: -Xjit:count=0,sync
// until: 17
import java.lang.invoke.MethodHandles;

/** A thread that is suspended as it compiles must not keep every other thread from compiling. */
public class SuspendedWhileCompiling {
  static final int SUSPENSIONS = 50;

  static int finished;

  static class Work implements Runnable {
    static String text;

    public void run() {
      for (int i = 0; i < 3; i++) text = i % 2 == 0 ? "even" : String.valueOf(i);
    }
  }

  /** Each copy of the class has new methods, which the thread that calls them compiles. */
  static Runnable newCopy(byte[] classFile) {
    try {
      Class<?> copy = MethodHandles.lookup().defineHiddenClass(classFile, true).lookupClass();
      return (Runnable) copy.getDeclaredConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  @SuppressWarnings("removal")
  public static void main(String[] args) throws Exception {
    byte[] classFile = Work.class.getResourceAsStream("SuspendedWhileCompiling$Work.class").readAllBytes();
    // Defining a class takes locks of the JDK's, so both threads' classes are made before any suspension.
    Runnable[][] work = {new Runnable[SUSPENSIONS * 20], new Runnable[SUSPENSIONS]};
    for (Runnable[] share : work) {
      for (int i = 0; i < share.length; i++) share[i] = newCopy(classFile);
    }
    Thread other = new Thread(() -> {
      for (; finished < work[0].length; finished++) work[0][finished].run();
    });
    other.start();
    for (Runnable each : work[1]) {
      other.suspend();
      each.run();
      other.resume();
      Thread.yield();
    }
    other.join();
    Check.that(finished == work[0].length, "the suspended thread did all its work");
  }
}
