// extra-modes: wide
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;

/** Native methods behave the same once compiled code calls them through stubs. */
public class JniStubs {
  static final int HOT = 3000;

  static native long integers(byte a, int[] b, short c, long d, char e, int[] f, int g, long h, int[] i, int j, int[] k);

  native double floats(float a, double b, int c, double d, float e, double f, double g, double h, double i, float j,
      long k, double l);

  static native boolean asBoolean(int value);

  static native byte asByte(int value);

  static native char asChar(int value);

  static native short asShort(int value);

  static native Object ownClass();

  static native Object after(Runnable action, Object result);

  synchronized native double locked(Runnable action, double value, int factor);

  static synchronized native double lockedClass(Runnable action, double value, int factor);

  native Object untidy(Object value);

  static native int version();

  static native void rebind();

  static native void unbind();

  static void argumentsAndResults(JniStubs self, int n) {
    long expected = 0;
    for (long value : new long[] {-1, 2, -3, 4L << 32, 0xffff, -1, n, -8, 9, -10, n % 2 == 0 ? -1 : 11})
      expected = expected * 3 + value;
    Check.equal(expected, integers((byte) -1, new int[2], (short) -3, 4L << 32, '\uffff', null, n, -8, new int[9], -10,
        n % 2 == 0 ? null : new int[11]));
    double sum = 0;
    for (double value : new double[] {1.5, 2, n, 4, 5.5, 6, 7, 8, 9, 10.25, 11, 12}) sum = sum * 2 + value;
    Check.equal(sum, self.floats(1.5f, 2, n, 4, 5.5f, 6, 7, 8, 9, 10.25f, 11, 12));
    int bits = n * 0x01234567;
    Check.that(asBoolean(bits) == ((byte) bits != 0) && asByte(bits) == (byte) bits && asChar(bits) == (char) bits
        && asShort(bits) == (short) bits, "small results are narrowed");
    Check.equal(JniStubs.class, ownClass());
    Object value = new Object();
    Check.equal(value, after(() -> Check.equal(self, self.untidy(self)), value));
    Check.equal(null, after(() -> {}, null));
  }

  static void callbacks(JniStubs self, int n) {
    int[] young = {n};
    Check.equal(n, ((int[]) after(() -> { if (n % 500 == 0) System.gc(); }, young))[0]);
    try {
      self.locked(() -> { throw new IllegalStateException(); }, 0, 0);
      throw new AssertionError("the exception was lost");
    } catch (IllegalStateException e) {
      StackTraceElement[] trace = e.getStackTrace();
      Check.that(trace[1].isNativeMethod() && trace[1].getMethodName().equals("locked"), "the native frame shows");
      Check.equal("callbacks", trace[2].getMethodName());
    }
    Check.that(!Thread.holdsLock(self), "an exception unlocks");
    Check.equal(1.5 * n, self.locked(() -> Check.that(Thread.holdsLock(self), "the receiver is locked"), 1.5, n));
    Check.equal(2.5 * n, lockedClass(() -> Check.that(Thread.holdsLock(JniStubs.class), "the class is locked"), 2.5, n));
    if (n % 100 != 0) return;
    self.locked(() -> expectInDump(self), 0, 0);
    lockedClass(() -> expectInDump(JniStubs.class), 0, 0);
  }

  static void expectInDump(Object lock) {
    long[] self = {Thread.currentThread().getId()};
    MonitorInfo[] locks = ManagementFactory.getThreadMXBean().getThreadInfo(self, true, false)[0].getLockedMonitors();
    Check.that(locks.length == 1 && locks[0].getIdentityHashCode() == System.identityHashCode(lock)
        && locks[0].getLockedStackFrame().isNativeMethod(), "a dump shows the lock of a native method");
  }

  static int count;

  static void contention(JniStubs self) throws InterruptedException {
    Runnable counter = () -> { for (int i = 0; i < 10 * HOT; i++) Check.equal(2.0 * i, self.locked(() -> count++, 2, i)); };
    Thread first = new Thread(counter), second = new Thread(counter);
    first.start();
    second.start();
    for (int i = 0; i < 5; i++) {
      System.gc();
      ManagementFactory.getThreadMXBean().dumpAllThreads(true, false);
    }
    first.join();
    second.join();
    Check.equal(20 * HOT, count);
  }

  static void expectVersion(int expected) {
    for (int i = 0; i < 10 * HOT; i++) Check.equal(expected, version());
  }

  static void recurse() { after(JniStubs::recurse, null); }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("jni_tests");
    JniStubs self = new JniStubs();
    for (int n = 0; n < HOT; n++) {
      argumentsAndResults(self, n);
      callbacks(self, n);
    }
    contention(self);
    expectVersion(1);
    rebind();
    expectVersion(2);
    unbind();
    expectVersion(1);
    Check.thrown(StackOverflowError.class, JniStubs::recurse);
  }
}
