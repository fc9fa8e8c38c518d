// options: -Xcheck:jni
// extra-modes: wide
import java.lang.reflect.Member;
import java.nio.ByteBuffer;

/** The JNI function table, through jni_tests.c. */
public class JniFunctions {
  static long counter = 1L << 40;
  static volatile boolean isGroupHeld;
  short small = -2;

  interface Named {
    default String name() {
      return "interface";
    }
  }

  static class Derived implements Named {
    final String made;

    Derived(byte b, float f, long j, char c, double d, boolean z) {
      made = b + " " + f + " " + j + " " + c + " " + d + " " + z;
    }

    @Override
    public String name() {
      return "derived";
    }
  }

  static native double spill(int a, long b, byte c, short d, char e, long f, float g, double h, Object i, boolean j);

  static native float mix(float a, byte b, double c, long d);

  static native boolean truthOf(int value);

  static native int caf\u00e9_(int[] overloaded);

  static native int caf\u00e9_(String overloaded);

  static native void absent();

  static native Derived construct(Class<?> type);

  static native String names(Class<?> declaring, Object receiver);

  native void bumpFields();

  static native Member roundTrip(Member method);

  static native int churnLocals(int count);


  static class Hidden {
    int x = 5;
  }

  static class Hiding extends Hidden {
    static int x = 6;
  }

  static native int instanceFieldX(Object object);

  static native int[] reversed(int[] values);

  static native String middle(String text, int start, int count);

  static native ByteBuffer tail(ByteBuffer buffer);

  static native void raise(String className);

  static native boolean weakIsCleared();

  static native void visitFromNewThread(Runnable visitor);

  static native int hashThroughJvm(Object object);

  static native Object arrayThroughJvm(Class<?> component, int length);

  static native boolean passesLibverify(Class<?> type);

  /** Holding its group's lock keeps the visitor inside the constructor of its Thread. */
  static void halfAttachedThreadIsNotListed() throws Exception {
    Thread host = new Thread(() -> {
      while (!isGroupHeld) Thread.yield();
      visitFromNewThread(() -> {});
    });
    host.start();
    synchronized (Thread.currentThread().getThreadGroup()) {
      isGroupHeld = true;
      for (int i = 0; i < 50; i++) {
        Thread.sleep(2);
        for (Thread thread : Thread.getAllStackTraces().keySet()) Check.that(thread.getId() > 0, "it has an id");
      }
    }
    host.join();
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("jni_tests");
    Check.equal(1 + (1L << 40) - 3 - 4 + 65535 + 6 + 0.5 + 0.25 + 1,
        spill(1, 1L << 40, (byte) -3, (short) -4, '\uffff', 6, 0.5f, 0.25, null, true));
    Check.equal(-2.75f, mix(1.5f, (byte) -2, 4.25, 4));
    Check.equal(true, truthOf(2));
    Check.equal(3, caf\u00e9_(new int[3]));
    Check.equal(2 + 2 + 6, caf\u00e9_("\0\u00e9\ud83d\ude00"));
    Check.contains(
        Check.thrown(UnsatisfiedLinkError.class, JniFunctions::absent).getMessage(), "JniFunctions.absent()");

    Derived derived = construct(Derived.class);
    Check.equal("-1 1.5 -2 x 2.5 true", derived.made);
    Check.equal("derived interface", names(Named.class, derived));
    JniFunctions holder = new JniFunctions();
    holder.bumpFields();
    Check.equal((short) -1, holder.small);
    Check.equal((1L << 40) + 1, counter);
    Member bump = JniFunctions.class.getDeclaredMethod("bumpFields");
    Check.equal(bump, roundTrip(bump));

    Check.equal(300_000, churnLocals(300_000));
    Check.equal(5, instanceFieldX(new Hiding()));
    Check.equal(new int[] {3, 2, 1}, reversed(new int[] {1, 2, 3}));
    Check.equal("\u65e5b", middle("a\u65e5bc", 1, 2));
    Check.thrown(StringIndexOutOfBoundsException.class, () -> middle("abc", 2, 2));
    Check.equal((byte) 9, tail(ByteBuffer.allocateDirect(2).put(1, (byte) 9)).get(0));
    Check.equal(null, tail(ByteBuffer.allocate(2)));
    Check.equal("from C", Check.thrown(java.io.IOException.class, () -> raise("java/io/IOException")).getMessage());
    Check.equal("from C", Check.thrown(VirtualMachineError.class, () -> raise("java/lang/VirtualMachineError")).getMessage());
    Check.contains(Check.thrown(NoSuchMethodError.class, () -> raise("java/lang/ThreadDeath")).getMessage(), "'void <init>(java.lang.String)' not found");
    Check.thrown(NoClassDefFoundError.class, () -> raise("java.io.IOException"));
    Check.that(weakIsCleared(), "a weak global reference is cleared");

    Thread[] visitor = new Thread[1];
    Runnable visit = () -> visitor[0] = Thread.currentThread();
    visitFromNewThread(visit);
    synchronized (visit) {
      Check.that(visitor[0].isDaemon() && !visitor[0].isAlive(), "the visitor was a daemon, and has left");
    }
    Check.contains(visitor[0].getName(), "Thread-");
    halfAttachedThreadIsNotListed();

    Check.equal(System.identityHashCode(holder), hashThroughJvm(holder));
    Check.equal(new long[3], arrayThroughJvm(long.class, 3));
    Check.thrown(NegativeArraySizeException.class, () -> arrayThroughJvm(long.class, -1));
    System.load(System.getProperty("java.home") + "/lib/libverify.so");
    Check.that(passesLibverify(java.util.StringTokenizer.class), "libverify can read a class");
  }
}
