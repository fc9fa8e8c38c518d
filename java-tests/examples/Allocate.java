// Fills a ring with trees, so that most die young and some grow old. Try it with -Xverbose:gc.
// modes: default int jit
// stdout: 511000 nodes are alive
public class Allocate {
  record Tree(Tree left, Tree right) {
    static Tree ofDepth(int depth) {
      return depth == 0 ? null : new Tree(ofDepth(depth - 1), ofDepth(depth - 1));
    }

    static int size(Tree tree) {
      return tree == null ? 0 : 1 + size(tree.left) + size(tree.right);
    }
  }

  public static void main(String[] args) {
    Tree[] ring = new Tree[1000];
    for (int i = 0; i < 30_000; i++) {
      Tree tree = Tree.ofDepth(9);
      if (i % 10 == 0) ring[i / 10 % ring.length] = tree;
    }
    System.gc();
    int nodes = 0;
    for (Tree tree : ring) nodes += Tree.size(tree);
    System.out.println(nodes + " nodes are alive");
  }
}
