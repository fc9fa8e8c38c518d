// modes: default int jit
// other-jdks: slow
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Grows the live data to each size given, in MiB, and times a global collection and the scavenges of plain garbage. */
public class LargeHeap {
  record Tree(Tree left, Tree right, long value, long check) {}

  static final int TREE_HEIGHT = 14; // 32767 nodes of 32 bytes
  static volatile Object sink;

  static Tree grow(int height, long value) {
    if (height == 0) return new Tree(null, null, value, ~value);
    return new Tree(grow(height - 1, 2 * value), grow(height - 1, 2 * value + 1), value, ~value);
  }

  static boolean isIntact(Tree tree, long value) {
    if (tree.value != value || tree.check != ~value) return false;
    return tree.left == null || isIntact(tree.left, 2 * value) && isIntact(tree.right, 2 * value + 1);
  }

  public static void main(String[] args) {
    GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(bean -> bean.getName().equals("Copy")).findFirst().orElseThrow();
    List<Tree> forest = new ArrayList<>();
    for (String size : args.length > 0 ? args : new String[] {"50", "100"}) {
      while (forest.size() < Integer.parseInt(size)) forest.add(grow(TREE_HEIGHT, forest.size()));
      System.gc();
      long start = System.nanoTime();
      System.gc();
      double globalMillis = (System.nanoTime() - start) / 1e6;

      long count = young.getCollectionCount();
      long millis = young.getCollectionTime();
      for (int i = 0; i < 4_000_000; i++) sink = new byte[1000];
      double scavengeMillis = (young.getCollectionTime() - millis) / (double) (young.getCollectionCount() - count);
      System.out.printf("%s MiB live: global %.0f ms, scavenge %.2f ms%n", size, globalMillis, scavengeMillis);
    }
    for (int i = 0; i < forest.size(); i++) {
      if (!isIntact(forest.get(i), i)) throw new AssertionError("tree " + i + " is damaged");
    }
  }
}
