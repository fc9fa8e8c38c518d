// A loop moves from quick to optimised code while compiled methods wait for it: stack walks must still find them.
// options: -Xjit:count=5,sync
// modes: default
public class CallersOfReplacedLoop {
  static Object sink;

  static int loop(int trips) {
    int depth = 0;
    for (int i = 0; i < trips; i++) {
      sink = new int[4];
      if (i % 1000 == 0) depth = new Throwable().getStackTrace().length;
    }
    return depth;
  }

  static int caller(int trips) {
    int[] held = {1};
    sink = held;
    return loop(trips) * held[0];
  }

  public static void main(String[] args) {
    int depth = caller(1);
    for (int i = 0; i < 20; i++) Check.equal(depth, caller(1));
    Check.equal(depth, caller(2_000_000));
  }
}
