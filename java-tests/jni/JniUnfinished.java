// options: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// modes: default jit
// timeout: 20
import jdk.internal.misc.Unsafe;

/** Native code meets a string that no constructor has run on, and a class whose initialiser is still running. */
public class JniUnfinished {
  static native int lengthsOf(String text);

  static native boolean hasCharacters(String text);

  static native void rememberMethod(Class<?> type);

  static native int callRemembered(Class<?> type);

  static int answerOnOtherThread;

  static void callOnOtherThread(Class<?> type) {
    rememberMethod(type);
    Thread other = new Thread(() -> answerOnOtherThread = callRemembered(type));
    other.start();
    try {
      other.join();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** Like a library whose initialiser waits for its own threads to call back. */
  static class WaitsForCallback {
    static {
      callOnOtherThread(WaitsForCallback.class);
    }

    static int answer() {
      return 42;
    }
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("jni_tests");
    String blank = (String) Unsafe.getUnsafe().allocateInstance(String.class);
    Check.equal(0, lengthsOf(blank));
    Check.that(!hasCharacters(blank) && hasCharacters(""), "only a constructed string has characters");

    Check.equal(WaitsForCallback.answer(), answerOnOtherThread);

    Check.contains(Check.thrown(NoClassDefFoundError.class,
        () -> Unsafe.getUnsafe().defineClass("x".repeat(1 << 16), new byte[8], 0, 8, null, null)).getMessage(),
        "exceeds maximum length");

    // On HotSpot this is undefined.
    if (System.getProperty("java.vm.name").startsWith("Vitrine")) Check.that(blank.intern() == blank, "it is not interned");
  }
}
