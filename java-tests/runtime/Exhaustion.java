// options: -Xmx16m
// other-jdks: slow
/** Running out of stack or heap is an error with a stack trace, and the program goes on. */
public class Exhaustion {
  static Object[] chain;

  static synchronized int descend(int depth) { return descend(depth + 1) + 1; }

  static void fill() {
    while (true) chain = new Object[] {chain, new long[500]};
  }

  public static void main(String[] args) {
    for (int round = 0; round < 6; round++) {
      Check.equal("descend", Check.thrown(StackOverflowError.class, () -> descend(0)).getStackTrace()[0].getMethodName());
      Check.that(!Thread.holdsLock(Exhaustion.class), "unwinding released the lock");
      try {
        fill();
      } catch (OutOfMemoryError e) {
        chain = null;
        Check.equal("Java heap space", e.getMessage());
        if (round == 0) Check.equal("fill", e.getStackTrace()[0].getMethodName());
      }
    }
  }
}
