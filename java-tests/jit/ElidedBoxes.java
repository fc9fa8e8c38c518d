// options: -Xjit:sync
// modes: default
import java.lang.management.ManagementFactory;

/** Boxes that only frame states hold are not made, and come back with the identity that valueOf gives. */
public class ElidedBoxes {
  static Object[] leaked;

  static long sum(int value, boolean leak) {
    Integer i = value;
    Integer alias = i;
    Integer other = value;
    Long l = (long) value << (value > 1000 ? 32 : 0);
    Short s = (short) value;
    Character c = (char) value;
    if (leak) leaked = new Object[] {i, alias, other, l, s, c};
    return i + l + s + c;
  }

  static boolean same(int a, int b) {
    return Integer.valueOf(a) == Integer.valueOf(b);
  }

  int counter;

  void increment() {
    counter++;
  }

  /** The box's field is final, but the one that it was made from is not. */
  int change() {
    Integer before = counter;
    int unboxed = before;
    increment();
    return counter - unboxed;
  }

  static long allocated() {
    return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }

  static void checkRebuilt(Object expected, Object again, Object rebuilt) {
    Check.equal(expected, rebuilt);
    Check.equal(expected == again, expected == rebuilt);
  }

  /** A failed guard is never made again, so each value gets a VM of its own. */
  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      for (String value : new String[] {"-129", "-128", "127", "128", "65541"}) {
        Launch.vm("-Xjit:sync,exclude=increment", "-cp", Launch.CLASSES, "ElidedBoxes", value).prints("");
      }
      return;
    }
    ElidedBoxes holder = new ElidedBoxes();
    for (int i = -20_000; i < 20_000; i++) {
      sum(i % 300, false);
      sum(i, false);
      Check.equal(1, holder.change());
      Check.that(same(i % 300, i % 300) == (i % 300 >= -128 && i % 300 < 128) && !same(i, i + 1), "identity");
    }
    allocated();
    long before = allocated();
    for (int i = 0; i < 200_000; i++) sum(i % 300, false);
    Check.that(allocated() - before < 200_000, "no box is allocated");

    int value = Integer.parseInt(args[0]);
    long wide = (long) value << (value > 1000 ? 32 : 0);
    sum(value, true);
    checkRebuilt(value, value, leaked[0]);
    Check.that(leaked[0] == leaked[1], "one box is rebuilt once");
    checkRebuilt(leaked[0], value, leaked[2]);
    checkRebuilt(wide, wide, leaked[3]);
    checkRebuilt((short) value, (short) value, leaked[4]);
    checkRebuilt((char) value, (char) value, leaked[5]);
  }
}
