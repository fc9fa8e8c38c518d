// options: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// extra-modes: wide concurrent
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.internal.misc.Unsafe;

/** An object is finalised if and only if Object's constructor ran for it, or it is a clone. */
public class Finalizers {
  static final int ROUNDS = 6000;
  static final AtomicInteger finalized = new AtomicInteger();
  static final Error REFUSAL = new Error();

  static int pass(boolean allowed) {
    if (!allowed) throw REFUSAL;
    return 0;
  }

  /** Has no finalizer itself, and is used both with and without one. */
  static class Base {
    Base(boolean early, boolean late) {
      this(pass(early));
      pass(late);
    }

    Base(int unused) {}
  }

  static class Mortal extends Base implements Cloneable {
    Mortal(boolean early, boolean late) { super(early, late); }

    Object copy() throws Exception { return clone(); }

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() { finalized.incrementAndGet(); }
  }

  static void finalizes(int expected, Check.Action make) throws Throwable {
    for (int i = 0; i < ROUNDS; i++) {
      try {
        make.run();
      } catch (Error e) {
        if (e != REFUSAL) throw e;
      }
    }
    do {
      System.gc();
      System.runFinalization();
    } while (finalized.get() < expected);
    Check.equal(expected, finalized.getAndSet(0));
  }

  public static void main(String[] args) throws Throwable {
    finalizes(0, () -> new Base(true, true));
    finalizes(ROUNDS, () -> new Mortal(true, true));
    finalizes(ROUNDS, () -> new Mortal(true, false));
    finalizes(2 * ROUNDS, () -> new Mortal(true, true).copy());
    var reflected = Mortal.class.getDeclaredConstructor(boolean.class, boolean.class);
    finalizes(ROUNDS, () -> reflected.newInstance(true, true));
    var handle = MethodHandles.lookup().findConstructor(Mortal.class, MethodType.methodType(void.class, boolean.class, boolean.class));
    finalizes(ROUNDS, () -> handle.invoke(true, true));
    finalizes(0, () -> new Mortal(false, true));
    finalizes(0, () -> new Mortal(pass(false) == 0, true));
    finalizes(0, () -> handle.invoke(false, true));
    finalizes(0, () -> Unsafe.getUnsafe().allocateInstance(Mortal.class));
    finalizes(ROUNDS, () -> new Mortal(true, true));
  }
}
