// options: -Xjit:sync
// modes: default
/** Compiled code that keeps a lock between regions releases it on every way out, and lets other threads in. */
public class CoarsenedLocks {
  static final Object LOCK = new Object();
  static int total;
  static boolean isDone;

  static void inLoop(int[] values, int count, int stop) {
    for (int i = 0; i < count; i++) {
      int value = values[i];
      if (value == stop) break;
      synchronized (LOCK) {
        total += 100 / value;
      }
      if (value == -stop) return;
    }
  }

  static void inTurn(int[] values, int index) {
    synchronized (LOCK) {
      total++;
    }
    int value = values[index];
    if (value < 0) return;
    synchronized (LOCK) {
      total += value;
    }
  }

  static void spin(int most) {
    for (int i = 0; i < most; i++) {
      synchronized (LOCK) {
        if (isDone) return;
      }
    }
  }

  static void leavesUnlocked(Runnable action) {
    try {
      action.run();
    } catch (ArithmeticException | IndexOutOfBoundsException expected) {
      total++;
    }
    Check.that(!Thread.holdsLock(LOCK), "the lock is free");
  }

  public static void main(String[] args) throws Exception {
    int[] values = new int[100];
    java.util.Arrays.setAll(values, i -> i + 1);
    int[] odd = {1, 2, -3, 0};
    Runnable[] waysOut = {() -> inLoop(values, 100, 40), () -> inLoop(values, 100, -40), () -> inLoop(values, 101, 0),
        () -> inLoop(odd, 4, 9), () -> inTurn(odd, 2), () -> inTurn(odd, 4)};
    // Each way out first fails a guard, and is a branch when the code is compiled again.
    for (Runnable wayOut : waysOut) {
      for (int i = 0; i < 8000; i++) {
        int count = i % 70;
        leavesUnlocked(() -> inLoop(values, count, 0));
        leavesUnlocked(() -> inTurn(values, count));
        spin(count);
      }
      leavesUnlocked(wayOut);
    }
    for (Runnable wayOut : waysOut) leavesUnlocked(wayOut);

    Thread spinner = new Thread(() -> spin(Integer.MAX_VALUE));
    spinner.start();
    System.gc(); // the loop still polls
    synchronized (LOCK) {
      isDone = true;
    }
    spinner.join();
  }
}
