// A parked virtual thread keeps the body that it is running, and sees the new bodies of the methods that it had inlined.
// since: 21
// modes: default
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

public class RedefinitionOfParkedFrames {
  static class Work1 {
    static int rate() { return 1; }

    static String run(Semaphore gate) {
      gate.acquireUninterruptibly();
      return "first " + rate();
    }
  }

  static class Work2 {
    static int rate() { return 2; }

    static String run(Semaphore gate) {
      gate.acquireUninterruptibly();
      return "second " + rate();
    }
  }

  static FutureTask<String> park(Semaphore gate) throws Exception {
    for (int i = 0; i < 3000; i++) Work1.run(new Semaphore(1));
    FutureTask<String> task = new FutureTask<>(() -> Work1.run(gate));
    Thread thread = Thread.startVirtualThread(task);
    while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
    return task;
  }

  public static class Program {
    public static void main(String[] args) throws Exception {
      Semaphore gate = new Semaphore(0);
      FutureTask<String> inFirst = park(gate);
      Instrumented.redefine(Work1.class, Work2.class);
      FutureTask<String> inSecond = park(gate);
      for (int i = 0; i < 3; i++) {
        Instrumented.redefine(Work1.class, Work1.class);
        System.gc();
      }
      gate.release(2);
      Check.equal("first 1", inFirst.get());
      Check.equal("second 1", inSecond.get());
    }
  }

  public static void main(String[] args) throws Exception {
    Instrumented.run(Program.class, "-Xint");
    Instrumented.run(Program.class, "-Xjit:count=20,sync,verify");
  }
}
