// modes: default gc
// timeout: 20
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/** Two threads load related classes with one loader. */
public class ParallelLoading {
  static byte[] classFile(String name, String superName) {
    return new Forge().add(52, name, superName, writer -> {}).files.get(name);
  }

  /** Holds the lock for a name while it defines the class, and defines nothing until both threads hold a lock. */
  static class LocksEachName extends ClassLoader {
    static {
      registerAsParallelCapable();
    }

    final Map<String, String> superclasses;
    final CyclicBarrier bothHoldALock = new CyclicBarrier(2);
    final AtomicInteger arrivals = new AtomicInteger();

    LocksEachName(Map<String, String> superclasses) {
      this.superclasses = superclasses;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (!superclasses.containsKey(name)) throw new ClassNotFoundException(name);
      byte[] bytes = classFile(name, superclasses.get(name));
      try {
        if (arrivals.incrementAndGet() <= 2) bothHoldALock.await();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
      return defineClass(name, bytes, 0, bytes.length);
    }
  }

  /** Is not parallel capable, and releases its monitor in the middle of a load. */
  static class ReleasesItsMonitor extends ClassLoader {
    int calls;
    boolean mayGoOn;

    @Override
    protected Class<?> findClass(String name) {
      calls++;
      try {
        while (!mayGoOn) wait();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      byte[] bytes = classFile(name, "java/lang/Object");
      return defineClass(name, bytes, 0, bytes.length);
    }
  }

  /** Loads a class in a thread of its own. The outcome is the class or the error. */
  static class Load {
    final FutureTask<Object> outcome;
    final Thread thread;
    volatile boolean endedInterrupted;

    Load(ClassLoader loader, String name) {
      outcome = new FutureTask<>(() -> {
        try {
          return Class.forName(name, false, loader);
        } catch (LinkageError e) {
          return e;
        } finally {
          endedInterrupted = Thread.interrupted();
        }
      });
      thread = new Thread(outcome);
      thread.setDaemon(true);
      thread.start();
    }

    Load onceWaiting() {
      while (thread.getState() != Thread.State.WAITING) Thread.yield();
      return this;
    }
  }

  static void circleEnteredAtTwoPlaces(Map<String, String> superclasses) throws Exception {
    ClassLoader loader = new LocksEachName(superclasses);
    for (Load load : new Load[] {new Load(loader, "A"), new Load(loader, "B")}) {
      Check.equal(ClassCircularityError.class, load.outcome.get().getClass());
    }
  }

  static void chainIsNoCircle() throws Exception {
    ClassLoader loader = new LocksEachName(Map.of("A", "B", "B", "C", "C", "java/lang/Object"));
    Load[] loads = {new Load(loader, "A"), new Load(loader, "B")};
    Check.equal(loads[1].outcome.get(), ((Class<?>) loads[0].outcome.get()).getSuperclass());
  }

  static void secondCallWaitsForTheFirst() throws Exception {
    ReleasesItsMonitor loader = new ReleasesItsMonitor();
    Load first = new Load(loader, "A").onceWaiting();
    Load second = new Load(loader, "A").onceWaiting();
    second.thread.interrupt();
    synchronized (loader) {
      loader.mayGoOn = true;
      loader.notifyAll();
    }
    Check.equal(first.outcome.get(), second.outcome.get());
    Check.equal(1, loader.calls);
    Check.that(second.endedInterrupted, "an interrupt is kept for later");
  }

  static void secondCallWakesTheFirst() throws Exception {
    ReleasesItsMonitor loader = new ReleasesItsMonitor();
    Load first = new Load(loader, "A").onceWaiting();
    synchronized (loader) {
      loader.mayGoOn = true;
    }
    Check.equal(new Load(loader, "A").outcome.get(), first.outcome.get());
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 20; i++) {
      circleEnteredAtTwoPlaces(Map.of("A", "B", "B", "A"));
      circleEnteredAtTwoPlaces(Map.of("A", "X", "X", "B", "B", "Y", "Y", "A"));
      chainIsNoCircle();
    }
    secondCallWakesTheFirst();
    // HotSpot's waiting thread is not shown as waiting.
    if (System.getProperty("java.vm.name").startsWith("Vitrine")) secondCallWaitsForTheFirst();
  }
}
