// modes: default int jit
// other-jdks: slow
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Keeps the given number of MiB alive, and replaces it twice over amid garbage, so that tenure must be collected.
 * Run it with -Xverbosegclog, and read the pauses with vm-gclog.
 */
public class LargeHeap {
  record Tree(Tree left, Tree right, long value, long check) {}

  static final int TREE_HEIGHT = 10; // 2047 nodes of 32 bytes
  static final int TREES_PER_MIB = 16;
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
    int trees = TREES_PER_MIB * (args.length > 0 ? Integer.parseInt(args[0]) : 30);
    List<Tree> forest = new ArrayList<>();
    while (forest.size() < trees) forest.add(grow(TREE_HEIGHT, forest.size()));
    Random random = new Random(1);
    for (int replaced = 0; replaced < 2 * trees; replaced++) {
      int index = random.nextInt(trees);
      forest.set(index, grow(TREE_HEIGHT, index));
      for (int i = 0; i < 200; i++) sink = new byte[1000];
    }
    for (int i = 0; i < trees; i++) {
      if (!isIntact(forest.get(i), i)) throw new AssertionError("tree " + i + " is damaged");
    }
  }
}
