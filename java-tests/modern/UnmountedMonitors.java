// extra-modes: concurrent
// since: 25
// options: -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Virtual threads hold, await and wait on monitors without a carrier. There are far more of them than carriers. */
public class UnmountedMonitors {
  static final AtomicReference<Throwable> failure = new AtomicReference<>();
  static final Object lock = new Object();
  static long counter;

  static Thread start(Thread.Builder builder, Check.Action action) {
    return builder.start(() -> {
      try {
        action.run();
      } catch (Throwable thrown) {
        failure.set(thrown);
      }
    });
  }

  static Thread start(Check.Action action) {
    return start(Thread.ofVirtual(), action);
  }

  static Thread await(Thread thread, Thread.State state) throws InterruptedException {
    while (thread.getState() != state) Thread.sleep(1);
    return thread;
  }

  static void join(List<Thread> threads) throws Throwable {
    for (Thread thread : threads) thread.join();
    if (failure.get() != null) throw failure.get();
  }

  // The values are live in registers while the thread waits for the lock.
  static double increment(int round, double scale, int[] own) {
    double product = round * scale;
    synchronized (lock) {
      long seen = counter;
      if (round % 64 == 0) Thread.yield();
      counter = seen + 1;
    }
    own[0]++;
    return product;
  }

  static void exclusion() throws Throwable {
    int rounds = 4000;
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 22; i++) {
      threads.add(start(i < 2 ? Thread.ofPlatform() : Thread.ofVirtual(), () -> {
        int[] own = new int[1];
        double sum = 0;
        for (int round = 0; round < rounds; round++) sum += increment(round, 0.5, own);
        Check.equal(rounds, own[0]);
        Check.equal(rounds * (rounds - 1) / 4.0, sum);
      }));
    }
    join(threads);
    Check.equal(22L * rounds, counter);
  }

  static void nested(int depth, Check.Action action) throws Throwable {
    synchronized (lock) {
      if (depth == 0) action.run();
      else nested(depth - 1, action);
      Check.that(Thread.holdsLock(lock), "every level is held again");
    }
  }

  // The deepest has more levels than an object's header can count.
  static void waiting() throws Throwable {
    AtomicInteger woken = new AtomicInteger();
    List<Thread> threads = new ArrayList<>();
    for (int depth : new int[] {0, 1, 5, 255, 600}) {
      threads.add(await(start(() -> {
        nested(depth, lock::wait);
        Check.that(!Thread.holdsLock(lock), "no level is left");
        woken.incrementAndGet();
      }), Thread.State.WAITING));
    }
    System.gc();
    synchronized (lock) {
      lock.notify();
      await(threads.getFirst(), Thread.State.BLOCKED);
    }
    threads.getFirst().join();
    Check.equal(1, woken.get());
    nested(0, lock::notifyAll);
    join(threads);
    Check.equal(5, woken.get());
  }

  static void timeoutsAndInterrupts() throws Throwable {
    Thread timed = await(start(() -> nested(1, () -> lock.wait(200))), Thread.State.TIMED_WAITING);
    Thread interrupted = await(start(() -> nested(1, () -> {
      Check.thrown(InterruptedException.class, lock::wait);
      Check.that(!Thread.interrupted(), "the flag is cleared");
    })), Thread.State.WAITING);
    synchronized (lock) {
      interrupted.interrupt();
      await(interrupted, Thread.State.BLOCKED);
    }
    Thread notified = await(start(() -> nested(0, () -> {
      lock.wait();
      Check.that(Thread.interrupted(), "a notified thread keeps a later interrupt");
    })), Thread.State.WAITING);
    join(List.of(timed, interrupted));
    synchronized (lock) {
      lock.notifyAll();
      notified.interrupt();
    }
    join(List.of(notified));
  }

  static class First {
    static {
      synchronized (lock) {
        counter++;
      }
    }
  }

  static class Second {
    static {
      synchronized (lock) {
        counter++;
      }
    }
  }

  // Class initialisers pin both carriers behind a thread that has unmounted, and so has no carrier to run on.
  static void pinnedBehindUnmounted() throws Throwable {
    counter = 0;
    List<Thread> threads = new ArrayList<>();
    synchronized (lock) {
      threads.add(await(start(() -> nested(0, () -> counter++)), Thread.State.BLOCKED));
      threads.add(await(start(First::new), Thread.State.BLOCKED));
      threads.add(await(start(Second::new), Thread.State.BLOCKED));
    }
    join(threads);
    Check.equal(3L, counter);
  }

  static void dumpShowsOneOwner() throws Throwable {
    Semaphore release = new Semaphore(0);
    Thread owner = await(start(() -> nested(0, release::acquire)), Thread.State.WAITING);
    Thread contender = await(start(() -> nested(0, () -> {})), Thread.State.BLOCKED);
    Path dump = Path.of("threads.txt").toAbsolutePath();
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
    for (String verb : List.of("locked", "waiting to lock")) {
      Check.equal(1L, Files.readString(dump).lines().filter(line -> line.contains("- " + verb + " <" + lock + ">")).count());
    }
    release.release();
    join(List.of(owner, contender));
  }

  public static void main(String[] args) throws Throwable {
    exclusion();
    waiting();
    timeoutsAndInterrupts();
    pinnedBehindUnmounted();
    dumpShowsOneOwner();
  }
}
