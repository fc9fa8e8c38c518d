// options: -Xjit:sync,hot=4000
// modes: default
import java.lang.management.ManagementFactory;
import java.util.function.IntSupplier;

/** Code that stays hot is probed and compiled again, by what each of its callers does. */
public class HotCode {
  record Amount(int value) {}

  interface Rule {
    int apply(Amount amount);
  }

  static Rule[] rules = {
    a -> a.value + 1, a -> a.value + 2, a -> a.value + 3, a -> a.value + 4, a -> a.value + 5, a -> a.value + 6,
    a -> a.value + 7, a -> a.value + 8, a -> a.value + 9, a -> a.value + 10, a -> a.value + 11, a -> a.value + 12
  };
  static int chosen = 11;
  static int entries;

  /** Its general profile has too many classes to inline any, so the amount escapes into the call. */
  static int shared(Rule rule, int value) {
    return rule.apply(new Amount(value));
  }

  static int useOneRule(int times) {
    int sum = 0;
    for (int i = 0; i < times; i++) sum += shared(rules[chosen], i) - i;
    return sum;
  }

  static long allocated() {
    return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }

  static void stopsAllocating(int expected, IntSupplier work) {
    for (int i = 0; i < 5000; i++) Check.equal(expected, work.getAsInt());
    long before = allocated();
    for (int i = 0; i < 100; i++) Check.equal(expected, work.getAsInt());
    Check.that(allocated() - before < 100_000, "no iteration allocates");
  }

  /** Is called once, so the running frame must move to the better code. */
  static long allocatedAtEndOfOneCall() {
    long before = 0;
    for (int round = 0; round < 40_000; round++) {
      if (round % 1000 == 0) before = allocated();
      int sum = 0;
      for (int i = 0; i < 100; i++) sum += shared(rules[chosen], i) - i;
      Check.that(sum == 1200, "the sum is right");
    }
    return allocated() - before;
  }

  static int spin(int times) {
    int x = 1;
    for (int twice = 0; twice < 2; twice++) {
      for (int i = 0; i < times; i++) x += x % 3 == 0 ? 1 : 2;
    }
    return x;
  }

  /** The tests before `entries` are inlined where the rest is not. */
  static int paths(int[] steps, int left) {
    if (left <= 0) return left == 0 ? 1 : 0;
    if (steps[left & 1] == 0) return 0;
    entries++;
    return paths(steps, left - 1) + paths(steps, left - 2) + paths(steps, left - 3);
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      // One of these calls finds probing code. It cannot move from an inner loop, and must not stay there.
      for (int i = 0; i < 300; i++) Check.equal(6001, spin(2000));
      return;
    }
    for (int i = 0; i < 20_000; i++) shared(rules[i % rules.length], i);
    stopsAllocating(12_000, () -> useOneRule(1000));
    stopsAllocating(1_002_500, () -> {
      int sum = 0;
      for (int i = 0; i < 1000; i++) for (int each : java.util.List.of(i, 500, 3)) sum += each;
      return sum;
    });
    // Each change fails a speculation, until the method stops making them.
    for (chosen = 0; chosen < rules.length; chosen++) {
      for (int i = 0; i < 1000; i++) Check.equal(1000 * (chosen + 1), useOneRule(1000));
    }
    chosen = 11;
    Check.that(allocatedAtEndOfOneCall() < 100_000, "the running loop has stopped allocating");

    for (int i = 0; i < 50; i++) {
      entries = 0;
      Check.equal(121_415, paths(new int[] {1, 1}, 20));
      Check.equal(144_664, entries);
    }
    StackTraceElement[] trace = Check.thrown(ArrayIndexOutOfBoundsException.class, () -> paths(new int[] {1}, 20)).getStackTrace();
    Check.equal("paths paths", trace[0].getMethodName() + " " + trace[1].getMethodName());
    Check.that(!trace[2].getMethodName().equals("paths"), "the trace has each frame once");

    Check.contains(Launch.job(HotCode.class, "spin", "-Xjit:sync,verbose,hot=1").prints("").err(),
        "left optimised code in HotCode.spin(I)I at bci 11: uncounted");
  }
}
