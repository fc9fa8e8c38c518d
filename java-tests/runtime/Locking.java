// extra-modes: wide
import java.util.ArrayList;
import java.util.List;

/** Counts past what a header holds, and threads that queue. */
public class Locking {
  static final Object lock = new Object();
  static int turn;
  static long total;

  static void nest(int depth, Check.Action innermost) throws Throwable {
    synchronized (lock) {
      if (depth == 1) innermost.run();
      else nest(depth - 1, innermost);
      Check.that(Thread.holdsLock(lock), "still held on the way out");
    }
  }

  static void takeTurns(int self, int players) {
    for (int round = 0; round < 300; round++) {
      synchronized (lock) {
        try {
          while (turn % players != self) lock.wait();
        } catch (InterruptedException e) {
          throw new AssertionError(e);
        }
        turn++;
        lock.notifyAll();
      }
      for (int i = 0; i < 200; i++) synchronized (lock) { total++; }
    }
  }

  /** Waiters that give up leave the front, middle and back of the queue, and the rest keep their order. */
  static void leaveTheQueue() throws InterruptedException {
    List<Integer> notified = new ArrayList<>();
    Thread[] waiters = new Thread[7];
    for (int i = 0; i < waiters.length; i++) {
      int self = i;
      (waiters[i] = new Thread(() -> {
        synchronized (lock) {
          try {
            lock.wait();
            notified.add(self);
          } catch (InterruptedException leaving) {
            Check.that(self % 3 == 0, "only every third is interrupted");
          }
        }
      })).start();
      while (waiters[i].getState() != Thread.State.WAITING) Thread.yield();
    }
    for (int i : new int[] {3, 0, 6}) {
      waiters[i].interrupt();
      waiters[i].join();
    }
    for (int i : new int[] {1, 2, 4, 5}) {
      synchronized (lock) { lock.notify(); }
      waiters[i].join();
    }
    Check.equal(List.of(1, 2, 4, 5), notified);
  }

  public static void main(String[] args) throws Throwable {
    for (int depth : new int[] {254, 255, 256, 257, 700}) {
      nest(depth, () -> {
        new Thread(() -> { synchronized (lock) { System.gc(); lock.notify(); } }).start();
        lock.wait();
      });
      Check.that(!Thread.holdsLock(lock), "released after " + depth);
    }
    Thread[] players = new Thread[4];
    for (int i = 0; i < players.length; i++) {
      int self = i;
      (players[i] = new Thread(() -> takeTurns(self, players.length))).start();
    }
    for (Thread player : players) player.join();
    Check.equal(1200, turn);
    Check.equal(240_000L, total);
    leaveTheQueue();
    Check.thrown(IllegalMonitorStateException.class, lock::notify);
  }
}
