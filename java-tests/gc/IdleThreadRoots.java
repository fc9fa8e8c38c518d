// options: -Xmn1m -Xgc:scvTenureAge=1 -Xcheck:gc:abort -Xcompactgc
// modes: default int jit
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.objectweb.asm.Opcodes;

/** Collections leave out idle threads and old entries of tables, and still keep and update all that those hold. */
public class IdleThreadRoots {
  static final int THREADS = 8;
  static final int ROUNDS = 3;
  static final Semaphore arrived = new Semaphore(0);
  static final Semaphore finish = new Semaphore(0);
  static volatile Object sink;

  static void scavengeTwice() {
    for (int i = 0; i < 2; i++) {
      WeakReference<Object> sign = new WeakReference<>(new Object());
      while (sign.get() != null) sink = new byte[4000];
    }
  }

  // Each round holds new objects in its frame, and waits on a new monitor.
  static String hold(int round, Object[] lockOfRound) throws InterruptedException {
    if (round == ROUNDS) return "";
    StringBuilder own = new StringBuilder("r").append(round);
    String name = (Thread.currentThread().getName() + own).intern();
    synchronized (own) {
      lockOfRound[0] = own;
      arrived.release();
      while (lockOfRound[0] != null) own.wait();
    }
    Check.that(name == (Thread.currentThread().getName() + own).intern(), "the string is still interned");
    return hold(round + 1, lockOfRound) + own;
  }

  public static void block() {
    arrived.release();
    finish.acquireUninterruptibly();
  }

  // Only that thread holds the loader.
  static WeakReference<ClassLoader> startInOwnLoader(Consumer<Thread> started) {
    Forge forge = new Forge().add(Opcodes.V17, "Blocks", "java/lang/Object", writer -> {
      Forge.method(writer, Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC, "block", "()V", 0, 0, code -> {
        code.visitMethodInsn(Opcodes.INVOKESTATIC, "IdleThreadRoots", "block", "()V", false);
        code.visitInsn(Opcodes.RETURN);
      });
    });
    List<ClassLoader> handOver = new ArrayList<>(List.of(forge));
    Thread thread = new Thread(new FutureTask<>(() -> handOver.remove(0).loadClass("Blocks").getMethod("block").invoke(null)));
    thread.start();
    started.accept(thread);
    return new WeakReference<>(forge);
  }

  // The table is rebuilt several times, with old, young and dead strings in it.
  static void internMany() {
    List<String> kept = new ArrayList<>();
    for (int i = 0; i < 30_000; i++) {
      String string = ("s" + i).intern();
      if (i % 3 == 0) kept.add(string);
    }
    for (String string : kept) Check.that(new String(string).intern() == string, "the table finds what it was given");
  }

  public static void main(String[] args) throws Exception {
    internMany();
    List<Thread> blocked = new ArrayList<>();
    WeakReference<ClassLoader> loader = startInOwnLoader(blocked::add);
    arrived.acquire();
    Object[][] locks = new Object[THREADS][1];
    List<FutureTask<String>> tasks = new ArrayList<>();
    for (Object[] lock : locks) {
      tasks.add(new FutureTask<>(() -> hold(0, lock)));
      new Thread(tasks.get(tasks.size() - 1)).start();
    }
    for (int round = 0; round < ROUNDS; round++) {
      arrived.acquire(THREADS);
      scavengeTwice();
      scavengeTwice();
      System.gc();
      for (Object[] lock : locks) {
        Object own = lock[0];
        synchronized (own) {
          lock[0] = null;
          own.notify();
        }
      }
    }
    for (FutureTask<String> task : tasks) Check.equal("r2r1r0", task.get());
    Check.that(loader.get() != null, "a running method keeps its loader");
    finish.release();
    blocked.get(0).join();
  }
}
