// args: threads 20 woken 20 strings 1000 classes 100 loaders 100 dead 100 compiled 2
// modes: default
// other-jdks: slow
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;

/**
 * Makes roots of the kinds and numbers given, such as "threads 10000", and then only garbage, so that a GC log shows what
 * those roots add to each pause.
 */
public class ManyRoots {
  static final int FRAMES = 50;
  static final List<Object> kept = new ArrayList<>();
  static final List<Thread> woken = new ArrayList<>();
  static volatile Object sink;

  public static class Payload implements IntUnaryOperator {
    public int applyAsInt(int x) {
      return "payload".charAt(x % 7);
    }
  }

  static class Loader extends ClassLoader {
    Class<?> define(byte[] file) {
      return defineClass(null, file, 0, file.length);
    }
  }

  // Each frame holds the same object, and every fifth one of its own too.
  static int descend(int depth, Object shared, Runnable bottom) {
    Object own = depth % 5 == 0 ? sink = new Object() : shared;
    if (depth == 0) bottom.run();
    return (depth == 0 ? 0 : descend(depth - 1, shared, bottom)) + own.hashCode() + shared.hashCode();
  }

  static void park() {
    while (true) LockSupport.park();
  }

  static void wakeAll() throws InterruptedException {
    for (Thread thread : woken) LockSupport.unpark(thread);
    Thread.sleep(woken.size() / 100);
  }

  static void waitForEver() {
    Object lock = new Object();
    synchronized (lock) {
      try {
        while (true) lock.wait();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static void start(int count, ThreadFactory factory, int frames, Runnable blocker) throws InterruptedException {
    CountDownLatch arrived = new CountDownLatch(count);
    for (int i = 0; i < count; i++) {
      Thread thread = factory.newThread(() -> descend(frames, new Object(), () -> {
        arrived.countDown();
        blocker.run();
      }));
      thread.setDaemon(true);
      thread.start();
      kept.add(thread);
    }
    arrived.await();
  }

  // Such a thread runs between any two scavenges, and so never stays dormant.
  static Thread newWokenThread(Runnable work) {
    woken.add(new Thread(work));
    return woken.get(woken.size() - 1);
  }

  static ThreadFactory virtualThreads() throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
  }

  // Each class gets a name of its own, and an instance that is called `calls` times.
  static List<Object> define(int count, boolean sharesLoader, int calls) throws Exception {
    String file;
    try (InputStream in = ManyRoots.class.getResourceAsStream("ManyRoots$Payload.class")) {
      file = new String(in.readAllBytes(), "ISO-8859-1");
    }
    List<Object> instances = new ArrayList<>();
    Loader shared = new Loader();
    for (int i = 0; i < count; i++) {
      byte[] renamed = file.replace("Payload", String.valueOf(1_000_000 + i)).getBytes("ISO-8859-1");
      Class<?> type = (sharesLoader ? shared : new Loader()).define(renamed);
      IntUnaryOperator instance = (IntUnaryOperator) type.getConstructor().newInstance();
      for (int call = 0; call < calls; call++) instance.applyAsInt(call);
      instances.add(instance);
    }
    return instances;
  }

  // It rests often, which leaves the collector's own thread a processor.
  static void makeGarbage(int megabytes) throws InterruptedException {
    for (int i = 0; i < megabytes; i++) {
      for (int j = 0; j < 1000; j++) sink = new byte[1000];
      Thread.sleep(1);
      if (i % 4 == 0) wakeAll();
    }
  }

  public static void main(String[] args) throws Exception {
    List<Object> dying = new ArrayList<>();
    int garbage = 100;
    for (int at = 0; at < args.length; at += 2) {
      int count = Integer.parseInt(args[at + 1]);
      switch (args[at]) {
        case "threads" -> start(count, Thread::new, FRAMES, ManyRoots::park);
        case "woken" -> start(count, ManyRoots::newWokenThread, FRAMES, ManyRoots::park);
        case "parked" -> start(count, virtualThreads(), 2, ManyRoots::park);
        case "deep" -> start(count, virtualThreads(), FRAMES, ManyRoots::park);
        case "waiting" -> start(count, virtualThreads(), 2, ManyRoots::waitForEver);
        case "classes" -> kept.add(define(count, true, 0));
        case "loaders" -> kept.add(define(count, false, 0));
        case "compiled" -> kept.add(define(count, true, 1000));
        case "dead" -> dying.add(define(count, false, 1000));
        case "garbage" -> garbage = count;
        case "strings" -> {
          for (int i = 0; i < count; i++) kept.add(Integer.toString(i).intern());
        }
        default -> throw new IllegalArgumentException("no such kind of root: " + args[at]);
      }
    }
    System.err.println("made the roots");
    makeGarbage(garbage);
    dying.clear();
    makeGarbage(garbage);
  }
}
