// extra-modes: wide
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.concurrent.CountDownLatch;

/** Heats methods, then breaks what their compiled code assumed. */
public class Deoptimization {
  static final int HOT = 30_000;

  static final class Link {
    Link other;
    long value;
    byte small;
  }

  static String everyType(int i, boolean rare) {
    long l = i * 0x1_0000_0001L;
    float f = i / 4f;
    double d = i / 8d;
    Link a = new Link();
    Link b = new Link();
    int[] pair = {i, -i};
    a.other = b;
    b.other = a;
    b.value = l;
    a.small = (byte) i;
    synchronized (a) {
      if (!rare) return null;
      return l + " " + f + " " + d + " " + (a.other.other == a) + " " + a.other.value + " " + a.small + " " + pair[1]
          + " " + Thread.holdsLock(a);
    }
  }

  static class Shape {
    int corners() { return 0; }
  }

  static class Late extends Shape {
    int corners() { return 4; }
  }

  static volatile Shape shared = new Shape();

  static int spinUntilCornered() {
    int corners;
    do corners = shared.corners(); while (corners == 0);
    return corners;
  }

  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
  static final MethodHandle INVOKER = SITE.dynamicInvoker();

  static int throughSite() throws Throwable { return (int) INVOKER.invokeExact(); }

  static int fill(int[] array, int count) {
    int i = 0;
    try {
      for (; i < count; i++) array[i] = count;
    } catch (ArrayIndexOutOfBoundsException | NullPointerException e) {
      return -i;
    }
    return i;
  }

  static long unboxed(Object box) { return (Long) box + 1; }

  // Inlines a cast that cannot pass, and behind it a field of the wrong type.
  static long unboxesTheWrongBox(int i) {
    try {
      return unboxed(i + 1000);
    } catch (ClassCastException e) {
      return -1;
    }
  }

  static synchronized int failsWhileLocked(int divisor) { return 100 / divisor; }

  public static void main(String[] args) throws Throwable {
    for (int i = 0; i < HOT; i++) everyType(i, false);
    Check.equal("858993459400 50.0 25.0 true 858993459400 -56 -200 true", everyType(200, true));

    int[] seen = new int[1];
    CountDownLatch started = new CountDownLatch(1);
    Thread spinner = new Thread(() -> { started.countDown(); seen[0] = spinUntilCornered(); });
    spinner.start();
    started.await();
    Thread.sleep(100);
    shared = (Shape) Class.forName("Deoptimization$Late").getDeclaredConstructor().newInstance();
    spinner.join();
    Check.equal(4, seen[0]);

    for (int target = 2; target < 5; target++) {
      for (int i = 0; i < HOT; i++) throughSite();
      SITE.setTarget(MethodHandles.constant(int.class, target));
      Check.equal(target, throughSite());
    }

    int[] array = new int[70];
    for (int i = 0; i < HOT; i++) fill(array, 70);
    for (int i = 0; i < 500; i++) {
      Check.equal(-70, fill(array, 71 + i));
      Check.equal(71 + i, array[69]);
      Check.equal(0, fill(null, i & 1));
    }

    for (int i = 0; i < HOT; i++) Check.that(unboxed(7L) == 8 && unboxesTheWrongBox(i) == -1, "casts");

    for (int i = 1; i < HOT; i++) failsWhileLocked(i);
    for (int i = 0; i < 500; i++) Check.thrown(ArithmeticException.class, () -> failsWhileLocked(0));
    Check.that(!Thread.holdsLock(Deoptimization.class), "the lock is let go");
  }
}
