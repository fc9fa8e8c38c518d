import java.lang.ref.Reference;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** JVMTI's heap walks. support/HeapAgent.java explains the lines that they give. */
public class HeapWalks {
  // The comments give each field's index in a walk of a Leaf.
  interface Marked {
    int MARK = "five!".length(); // 0
  }

  static class Base implements Marked {
    static Object ofBase; // 1
    byte small = -2; // 2
    Object next; // 3
  }

  static class Leaf extends Base {
    long large = 1L << 40; // 4
    static double ratio = 6; // 5
    Object other; // 6
    static Object shared; // 7
  }

  static <T> T tagged(T object, long tag) {
    HeapAgent.tag(object, tag);
    return object;
  }

  static void has(String walk, String... lines) {
    for (String line : lines) Check.that(walk.lines().anyMatch(line::equals), "'" + line + "' is in\n" + walk);
  }

  static void lacks(String walk, String start) {
    Check.that(walk.lines().noneMatch(line -> line.startsWith(start)), "'" + start + "' is not in\n" + walk);
  }

  static Leaf build() {
    Leaf leaf = tagged(new Leaf(), 1);
    leaf.next = leaf;
    leaf.other = tagged(new Object[] {null, tagged(new int[] {8, 9}, 3), tagged(new String("\u03a9mega"), 4)}, 2);
    Leaf.shared = tagged(new Base(), 5);
    tagged(Leaf.class, 10);
    tagged(Base.class, 11);
    tagged(Marked.class, 7 + Marked.MARK);
    tagged(Leaf.class.getClassLoader(), 13);
    tagged(Leaf.class.getProtectionDomain(), 14);
    return leaf;
  }

  static void followsEachKindOfReference(Leaf leaf) {
    String walk = HeapAgent.follow(leaf, 0, null);
    has(walk, "10 <- 1 class", "1 <- 1 field 3 itself", "2 <- 1 field 6", "3 <- 2 element 1", "4 <- 2 element 2",
        "5 <- 10 static 7", "11 <- 10 super", "12 <- 11 interface", "13 <- 10 loader", "14 <- 10 domain");
    has(walk, "1 field 2 = B-2", "1 field 4 = J1099511627776", "10 static 5 = D6", "12 static 0 = I5", "3 ends with 9",
        "4 has 5 characters from 3a9");
    Check.that(!walk.contains("root") && !walk.contains("thread"), "a walk from an object has no roots: " + walk);
    has(HeapAgent.followAsOfOld(leaf), "10 <- 1 kind 1 index -1", "2 <- 1 kind 2 index 6", "3 <- 2 kind 3 index 1");
  }

  static void filtersOnlyTheReports(Leaf leaf) {
    Check.equal(List.of("3 <- 2 element 1", "3 ends with 9"), HeapAgent.sorted(HeapAgent.follow(leaf, 0, int[].class)));
    Check.equal("", HeapAgent.follow(leaf, HeapAgent.WITHOUT_TAGGED, null));
    lacks(HeapAgent.follow(leaf, HeapAgent.WITHOUT_CLASS_TAGGED, null), "1 ");
    lacks(HeapAgent.follow(leaf, HeapAgent.WITHOUT_CLASS_UNTAGGED, null), "2 ");
    Check.equal(List.of("5 field 2 = B-2", "5 of class 11 length -1"), HeapAgent.sorted(HeapAgent.iterate(0, Base.class)));
    has(HeapAgent.iterate(HeapAgent.WITHOUT_UNTAGGED, null), "2 of class 0 length 3", "10 static 5 = D6", "3 ends with 9");
    Check.equal(List.of("1", "5"), HeapAgent.sorted(HeapAgent.iterateAsOfOld(Base.class)));
  }

  static void obeysTheCallbacks(Leaf leaf) {
    tagged(leaf.other, HeapAgent.NOT_FOLLOWED);
    lacks(HeapAgent.follow(leaf, 0, null), "3 ");
    lacks(HeapAgent.followAsOfOld(leaf), "3 ");
    tagged(leaf.other, HeapAgent.ABORTS);
    Check.that(HeapAgent.follow(leaf, 0, null).endsWith("902 <- 1 field 6\n"), "nothing follows the abort");
    Check.that(HeapAgent.iterate(0, null).endsWith("902 of class 0 length 3\n"), "nothing follows the abort");
    tagged(leaf.other, HeapAgent.REPLACED);
    HeapAgent.follow(leaf, 0, null);
    Check.equal(HeapAgent.REPLACEMENT, HeapAgent.tagOf(leaf.other));
  }

  static void hold(int unused, Object local, CountDownLatch holding, CountDownLatch done) throws InterruptedException {
    holding.countDown();
    done.await();
    HeapAgent.tagOf(local);
  }

  /** The thread holds an object in slot 1 of a frame. */
  static void findsLocalOf(java.util.function.Function<Runnable, Thread> makeThread) throws Exception {
    CountDownLatch holding = new CountDownLatch(1);
    CountDownLatch done = new CountDownLatch(1);
    Thread thread = tagged(makeThread.apply(() -> {
      try {
        hold(0, tagged(new Object(), 21), holding, done);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }), 20);
    thread.start();
    holding.await();
    while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
    has(HeapAgent.follow(null, 0, null), "21 <- thread 20 slot 1");
    done.countDown();
    thread.join();
  }

  public static void main(String[] args) throws Exception {
    Leaf leaf = build();
    followsEachKindOfReference(leaf);
    filtersOnlyTheReports(leaf);
    obeysTheCallbacks(leaf);

    tagged(new Object(), 30);
    tagged(Thread.currentThread(), 31);
    tagged(HeapAgent.class, 32);
    String fromRoots = HeapAgent.follow(null, 0, null);
    has(fromRoots, "31 <- root 26", "32 <- root 21", "5 <- 10 static 7");
    lacks(fromRoots, "30 ");
    has(HeapAgent.followAsOfOld(null), "31 <- root 6", "32 <- root 1", "5 <- 10 kind 8 index 7");
    findsLocalOf(Thread::new);
    Check.equal("20 100 103 103 21 100 103 103 103 99", HeapAgent.misuse());
    Reference.reachabilityFence(leaf);
  }
}
