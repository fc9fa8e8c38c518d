// modes: default
// other-jdks: slow
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;

/**
 * Redefines a hot class again and again while other threads call it. Memory must stay flat.
 * Usage: RedefinitionSoak [REDEFINITIONS [MILLISECONDS BETWEEN THEM]]
 */
public class RedefinitionSoak {
  static class Rate1 {
    static int of(int units) {
      IntUnaryOperator scale = n -> n * 2;
      return scale.applyAsInt(units) + ("first " + units).length() * 0;
    }
  }

  static class Rate2 {
    static int of(int units) {
      IntUnaryOperator scale = n -> n * 3;
      return ("second " + units).length() * 0 + scale.applyAsInt(units);
    }
  }

  static final int CALLERS = 2;
  static final Semaphore running = new Semaphore(CALLERS, true);
  static final AtomicLong calls = new AtomicLong();

  static void call() {
    while (true) {
      running.acquireUninterruptibly();
      for (int i = 0; i < 1000; i++) {
        int rate = Rate1.of(10);
        Check.that(rate == 20 || rate == 30, "each call gives the result of one version");
      }
      calls.addAndGet(1000);
      running.release();
    }
  }

  public static class Program {
    static Soak.Usage usageAfter(int redefinitions, int pause) throws Exception {
      for (int i = 0; i < redefinitions; i++) {
        Instrumented.redefine(Rate1.class, i % 2 == 0 ? Rate2.class : Rate1.class);
        Check.equal(i % 2 == 0 ? 30 : 20, Rate1.of(10));
        Thread.sleep(pause);
      }
      running.acquire(CALLERS);
      System.gc();
      Soak.Usage usage = Soak.Usage.now();
      running.release(CALLERS);
      return usage;
    }

    public static void main(String[] args) throws Exception {
      for (int i = 0; i < CALLERS; i++) {
        Thread caller = new Thread(RedefinitionSoak::call);
        caller.setDaemon(true);
        caller.setUncaughtExceptionHandler((thread, thrown) -> {
          thrown.printStackTrace();
          System.exit(1);
        });
        caller.start();
      }
      int fifth = Integer.getInteger("redefinitions") / 5;
      Soak.Usage[] usages = new Soak.Usage[5];
      for (int i = 0; i < usages.length; i++) {
        usages[i] = usageAfter(fifth, Integer.getInteger("pause"));
        System.err.println((i + 1) * fifth + " redefinitions, " + calls + " calls: " + usages[i]);
      }
      Check.that(usages[4].metadataInUse() < usages[1].metadataInUse() + 1024, "metadata is flat");
      Check.that(usages[4].heapInUse() < usages[1].heapInUse() + 512, "the live objects are flat");
      Check.that(usages[4].code() + usages[4].rest() < usages[1].code() + usages[1].rest() + 4096, "other memory is flat");
    }
  }

  public static void main(String[] args) throws Exception {
    System.out.print(Instrumented.run(Program.class, "-Xmx64m", "-Dredefinitions=" + (args.length > 0 ? args[0] : "300"),
        "-Dpause=" + (args.length > 1 ? args[1] : "0")).err());
  }
}
