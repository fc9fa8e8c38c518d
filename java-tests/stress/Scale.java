// options: -Xmn8m
// modes: default
// other-jdks: slow
import com.sun.management.OperatingSystemMXBean;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;
import org.objectweb.asm.Opcodes;

/**
 * Very many threads or classes at once, each of which does the same work and makes the same garbage.
 * Usage: Scale [KIND COUNT], which prints the processor time; by default, a little of every kind.
 */
public class Scale implements Opcodes {
  enum Kind { THREADS, CLASSES, LOADERS, HIDDEN, PROXIES, CHAINED }

  static final int GARBAGE_BYTES = 40_000;
  static volatile Object sink;
  static int turn;

  public static class Base implements IntSupplier {
    public int getAsInt() {
      return -1;
    }

    public static void accept(Unloaded never) {}
  }

  /** No generated class loads it, so each loader keeps a constraint on its name. */
  public static class Unloaded {}

  static void makeGarbage(int bytes) {
    for (int i = 0; i < bytes / 1000; i++) sink = new byte[1000];
  }

  static void takeTurns(CountDownLatch started, Object lock) {
    try {
      started.countDown();
      started.await();
      for (int i = 0; i < 10; i++) {
        synchronized (lock) {
          turn++;
          makeGarbage(GARBAGE_BYTES);
        }
        Thread.sleep(1);
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  static void runThreads(int count) throws Exception {
    CountDownLatch started = new CountDownLatch(count);
    Object lock = new Object();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) threads.add(new Thread(() -> takeTurns(started, lock)));
    threads.forEach(Thread::start);
    for (Thread thread : threads) thread.join();
    Check.equal(count * 10, turn);
  }

  static byte[] numbered(int number) {
    String name = "Numbered" + number;
    return new Forge().add(V17, name, "Scale$Base", writer ->
        Forge.method(writer, ACC_PUBLIC, "getAsInt", "()I", 1, 1, code -> {
          code.visitInsn(ACONST_NULL);
          code.visitMethodInsn(INVOKESTATIC, "Scale$Base", "accept", "(LScale$Unloaded;)V", false);
          code.visitLdcInsn(name);
          code.visitInsn(POP);
          code.visitLdcInsn(number);
          code.visitInsn(IRETURN);
        })).files.get(name);
  }

  static Object newInstance(Kind kind, Forge shared, int number) throws Exception {
    if (kind == Kind.PROXIES) {
      return Proxy.newProxyInstance(new Forge(), new Class<?>[] {IntSupplier.class}, (self, method, none) -> number);
    }
    Class<?> type = kind == Kind.HIDDEN ? MethodHandles.lookup().defineHiddenClass(numbered(number), true).lookupClass()
        : (kind == Kind.CLASSES ? shared : new Forge()).define(numbered(number));
    return type.getConstructor().newInstance();
  }

  static void loadAndCall(Kind kind, int count) throws Exception {
    Forge shared = new Forge();
    List<IntSupplier> instances = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      instances.add((IntSupplier) newInstance(kind, shared, i));
      int calls = i % 10 == 0 ? 1000 : 1;  // a tenth are compiled
      for (int call = 0; call < calls; call++) Check.that(instances.get(i).getAsInt() == i, "it returns its number");
      makeGarbage(GARBAGE_BYTES);
    }
    System.gc();
    for (int i = 0; i < count; i++) Check.equal(i, instances.get(i).getAsInt());
  }

  // All that keeps a loader alive is one instance, in a static field of the next loader's class.
  static void chainLoaders(int count) throws Exception {
    byte[] bytes = new Forge().add(V17, "Link", "java/lang/Object",
        writer -> writer.visitField(ACC_PUBLIC | ACC_STATIC, "previous", "Ljava/lang/Object;", null, null)).files.get("Link");
    Object last = null;
    for (int i = 0; i < count; i++) {
      Class<?> type = new Forge().define(bytes);
      type.getField("previous").set(null, last);
      last = type.getConstructor().newInstance();
    }
    System.gc();
    for (int i = 0; i < count; i++) last = last.getClass().getField("previous").get(null);
    Check.equal(null, last);
  }

  static void run(Kind kind, int count) throws Exception {
    if (kind == Kind.THREADS) {
      runThreads(count);
      return;
    }
    long before = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
    if (kind == Kind.CHAINED) chainLoaders(count);
    else loadAndCall(kind, count);
    sink = null;
    System.gc();
    long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() - before;
    Check.that(unloaded >= count * 0.99, kind + ": " + unloaded + " of " + count + " were unloaded");
  }

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      for (Kind kind : Kind.values()) run(kind, kind == Kind.THREADS ? 300 : 1500);
      return;
    }
    run(Kind.valueOf(args[0].toUpperCase()), Integer.parseInt(args[1]));
    long nanos = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
    System.out.printf("%s %s: %.2f s of processor time%n", args[1], args[0], nanos / 1e9);
  }
}
