// options: -Xmx16m -Xjit:sync
// modes: default
/** An allocation that the compiler has put off fails: each `finally` that was entered runs, and once. */
public class DelayedAllocationFails {
  static class Link {
    long a, b, c, d, e, f, g, h;
    Link next;
  }

  static final int[] counts = new int[2];
  static Link head;
  static int depth;

  static void keepAfterTry(int i) {
    Link link = new Link();
    link.next = head;
    depth++;
    try {
      counts[i & 1]++;
    } finally {
      depth--;
    }
    if ((i & 1) == 0) head = link;
  }

  static void keepWithinTry(int i) {
    Link link = new Link();
    link.next = head;
    counts[i & 1]++;
    depth++;
    try {
      if ((i & 1) == 0) head = link;
    } finally {
      depth--;
    }
  }

  static void keepAfterFence(int i) {
    Link link = new Link();
    link.next = head;
    depth++;
    try {
      java.lang.ref.Reference.reachabilityFence(counts);
      if ((i & 1) == 0) head = link;
    } finally {
      depth--;
    }
  }

  static void fillHeap(java.util.function.IntConsumer keep) {
    for (int i = 0; i < 30_000; i++, head = null) keep.accept(i);
    try {
      for (int i = 0; ; i++) keep.accept(i);
    } catch (OutOfMemoryError expected) {
      head = null;
    }
    Check.equal(0, depth);
  }

  public static void main(String[] args) {
    fillHeap(DelayedAllocationFails::keepAfterTry);
    fillHeap(DelayedAllocationFails::keepWithinTry);
    fillHeap(DelayedAllocationFails::keepAfterFence);
  }
}
