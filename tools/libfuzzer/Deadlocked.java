import java.lang.management.ManagementFactory;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;

/** Dies with something for each of the inspector's commands: a deadlock, a waiting thread, and compiled frames. */
public class Deadlocked {
  static void cross(Object first, Object second, Phaser both) {
    Thread thread = new Thread(() -> {
      synchronized (first) {
        both.arriveAndAwaitAdvance();
        synchronized (second) {
          both.arrive();
        }
      }
    });
    thread.setDaemon(true);
    thread.start();
  }

  static void sleepAt(int round) {
    if (round == 100_000) new Phaser(2).arriveAndAwaitAdvance();
  }

  public static void main(String[] args) throws Exception {
    Thread compiled = new Thread(() -> IntStream.iterate(0, i -> i + 1).forEach(Deadlocked::sleepAt));
    compiled.setDaemon(true);
    compiled.start();
    Object left = new Object();
    Object right = new int[3];
    Phaser both = new Phaser(2);
    cross(left, right, both);
    cross(right, left, both);
    while (ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null
        || compiled.getState() != Thread.State.WAITING) {
      Thread.sleep(5);
    }
    throw new IllegalStateException("ready for the dump");
  }
}
