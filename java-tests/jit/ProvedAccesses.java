// options: -Xjit:sync,count=20
// modes: default
// extra-modes: wide
/** Loop-invariant accesses that only a test inside the loop makes safe. Each is run with values that fail the test. */
public class ProvedAccesses {
  interface Tagged {}

  static class Box {
    long weight = 5;
    int[] cells = {1, 2};
  }

  static class Crate extends Box {
    int slats = 7;
  }

  static class TaggedCrate extends Crate implements Tagged {}

  static class Lookalike {
    long first = -8, second = -8;
  }

  static Object seenClass;

  static int storeIfArray(Object any, int times) {
    seenClass = any.getClass();
    int stores = 0;
    for (int i = 0; i < times; i++) {
      if (!(any instanceof Object[] array)) continue;
      array[0] = "text";
      stores++;
    }
    return stores;
  }

  static int readIfTagged(Object any, int times) {
    Crate crate = (Crate) any;
    int sum = 0;
    for (int i = 0; i < times; i++) {
      if (crate != null && crate instanceof Tagged) sum += crate.cells.length + crate.slats;
    }
    return sum;
  }

  // Nothing in the method names the class: Class.cast is the only test.
  static int readIfInstance(Class<? extends Box> type, Object any, int times) {
    int sum = 0;
    for (int i = 0; i < times; i++) {
      if (type.isInstance(any)) sum += type.cast(any).cells[1];
    }
    return sum;
  }

  static int lengthIfArray(Object any, int times) {
    int sum = 0;
    for (int i = 0; i < times; i++) {
      if (any instanceof byte[] bytes) sum += bytes.length;
      else if (any instanceof boolean[] flags) sum += flags.length;
    }
    return sum;
  }

  static int superclassNames(Object any, int times) {
    int sum = 0;
    for (int i = 0; i < times; i++) {
      Class<?> parent = any.getClass().getSuperclass();
      if (parent != null && !parent.isInterface()) sum++;
    }
    return sum;
  }

  // Code that is entered at a running loop knows nothing of its locals' classes.
  static int countInOneLongLoop(boolean[][] flags, byte[] bytes) {
    int count = 0;
    for (int i = 0; i < 300_000; i++) count += (flags[1][i & 3] ? bytes[i & 1] : 0) + flags.length;
    return count;
  }

  public static void main(String[] args) {
    Object[] values = {
      new TaggedCrate(), new Crate(), new Lookalike(), new Object(), new String[1], new Object[1], new byte[3], new boolean[4]
    };
    for (int i = 0; i < 8_000; i++) {
      int kind = i % values.length, times = 20 + i % 5;
      Object any = values[kind];
      Check.equal(kind == 4 || kind == 5 ? times : 0, storeIfArray(kind < 6 ? any : "text", times));
      Check.equal(kind == 0 ? 9 * times : 0, readIfTagged(kind < 2 ? any : null, times));
      Check.equal(kind < 2 ? 2 * times : 0, readIfInstance(Crate.class, any, times));
      Check.equal(kind >= 6 ? (kind - 3) * times : 0, lengthIfArray(any, times));
      Check.equal(kind == 3 ? 0 : times, superclassNames(any, times));
    }
    Check.equal(600_000 + 75_000 * 9, countInOneLongLoop(new boolean[][] {{}, {false, true, false, false}}, new byte[] {1, 9}));
  }
}
