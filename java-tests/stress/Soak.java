// options: -Xms64m -Xmx64m
// modes: default
// timeout: 600
// other-jdks: slow
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.function.ToLongFunction;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Threads come and go, and load, compile, deoptimise and drop classes whose names never repeat. Memory must stay flat.
 * Usage: Soak [SECONDS [MILLISECONDS BETWEEN ROUNDS]]; by default, a few rounds.
 */
public class Soak implements Opcodes {
  static final int THREADS = 16;
  static final int JOBS_PER_THREAD = 4;
  static final int LEAST_ROUNDS = 18;
  static final int HOT = 20_000;
  static final String PADDING = "x".repeat(1000);  // so that a leak of names soon shows
  static final AtomicLong serial = new AtomicLong();
  static final MutableCallSite sharedSite = new MutableCallSite(MethodHandles.constant(int.class, 0));
  static final MethodHandle sharedCall = sharedSite.dynamicInvoker();

  /** In kilobytes. All but the first two are resident sizes. */
  record Usage(long metadataInUse, long heapInUse, long metadata, long code, long heap, long rest) {
    static Usage now() throws Exception {
      long[] resident = new long[4];
      int region = 0;
      for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
        if (line.startsWith("Rss:")) resident[region] += Long.parseLong(line.replaceAll("\\D", ""));
        if (!Character.isUpperCase(line.charAt(0))) region = regionOf(line.substring(0, line.indexOf('-')));
      }
      long inUse = ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() >> 10;
      long heapInUse = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10;
      return new Usage(inUse, heapInUse, resident[0], resident[1], resident[2], resident[3]);
    }

    /** See port/address_map.h. */
    static int regionOf(String start) {
      long megabyte = Long.parseUnsignedLong(start, 16) >>> 20;
      if (megabyte >= 0x100 && megabyte < 0x700) return megabyte < 0x600 ? 0 : 1;
      return megabyte >= 0x1000 && megabyte < 0x8000 ? 2 : 3;
    }
  }

  static void constantMethod(ClassWriter writer, String name, int value) {
    Forge.method(writer, ACC_PUBLIC, name, "()I", 1, 1, code -> {
      code.visitLdcInsn(value);
      code.visitInsn(IRETURN);
    });
  }

  /** applyAsInt(x) is x plus what a virtual method returns: 1 here, and 2 in the subclass. */
  static byte[] operator(String name, String step) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", new String[] {"java/util/function/IntUnaryOperator"});
    Forge.method(writer, ACC_PUBLIC, "<init>", "()V", 1, 1, code -> {
      code.visitVarInsn(ALOAD, 0);
      code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
      code.visitInsn(RETURN);
    });
    constantMethod(writer, step, 1);
    Forge.method(writer, ACC_PUBLIC, "applyAsInt", "(I)I", 2, 2, code -> {
      useNames(code, name, step);
      code.visitVarInsn(ALOAD, 0);
      code.visitMethodInsn(INVOKEVIRTUAL, name, step, "()I", false);
      code.visitVarInsn(ILOAD, 1);
      Forge.emit(code, IADD, IRETURN);
    });
    return writer.toByteArray();
  }

  /** An interned string, and an array class whose name the verifier makes up. */
  static void useNames(MethodVisitor code, String name, String text) {
    code.visitLdcInsn(text);
    code.visitInsn(ICONST_0);
    code.visitTypeInsn(ANEWARRAY, name);
    code.visitInsn(POP2);
  }

  static void spin(IntUnaryOperator operator, int step) {
    int sum = 0;
    for (int i = 0; i < HOT; i++) sum = operator.applyAsInt(sum);
    Check.equal(HOT * step, sum);
  }

  static IntUnaryOperator instanceOf(Class<?> type) throws Exception {
    return (IntUnaryOperator) type.getConstructor().newInstance();
  }

  static void invalidateByLoading(String unique) throws Throwable {
    String base = "p" + unique + "/Base";
    String step = "step" + unique;
    // No parent: the JDK's own loaders keep a lock for every name that they were ever asked for.
    Forge loader = new Forge(null).add(V17, "Sub" + unique, base, writer -> constantMethod(writer, step, 2));
    loader.files.put(base, operator(base, step));
    Class<?> type = Class.forName(base.replace('/', '.'), true, loader);
    IntUnaryOperator first = instanceOf(type);
    spin(first, 1);
    spin(instanceOf(loader.loadClass("Sub" + unique)), 2);

    Method reflected = type.getMethod(step);
    for (int i = 0; i < 20; i++) Check.equal(1, reflected.invoke(first));  // the JDK generates an accessor
    Check.equal(1, MethodHandles.publicLookup().findVirtual(type, step, MethodType.methodType(int.class)).invoke(first));
    Check.thrown(ClassNotFoundException.class, () -> Class.forName("Missing" + unique, false, loader));
    Check.thrown(LinkageError.class, () -> loader.define(operator(base, "duplicate" + unique)));
    Object proxy = Proxy.newProxyInstance(loader, new Class<?>[] {Callable.class}, (self, method, arguments) -> unique);
    Check.equal(unique, ((Callable<?>) proxy).call());
  }

  static void runHiddenClass(String unique) throws Exception {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V17, ACC_PUBLIC, "Hidden" + unique, null, "java/lang/Object", null);
    Forge.method(writer, ACC_PUBLIC | ACC_STATIC | ACC_NATIVE, "absent" + unique, "()V", 0, 0, code -> {});
    Method absent = MethodHandles.lookup().defineHiddenClass(writer.toByteArray(), true).lookupClass().getMethods()[0];
    Check.equal(UnsatisfiedLinkError.class, Check.thrown(Exception.class, () -> absent.invoke(null)).getCause().getClass());
  }

  static void invalidateByRelinking(int value) throws Throwable {
    sharedSite.setTarget(MethodHandles.constant(int.class, value));
    for (int i = 0; i < HOT; i++) Check.that((int) sharedCall.invokeExact() >= 0, "a target was called");
  }

  static void allocateAndContend(Object[] survivors) throws InterruptedException {
    for (int i = 0; i < HOT; i++) survivors[i % survivors.length] = new int[i % 100];
    Object lock = survivors[0];
    synchronized (lock) {
      lock.wait(1);
    }
  }

  static void runJobs(Object[] survivors) {
    try {
      for (int job = 0; job < JOBS_PER_THREAD; job++) {
        String unique = serial.incrementAndGet() + PADDING;
        invalidateByLoading(unique);
        runHiddenClass(unique);
        invalidateByRelinking(job);
        allocateAndContend(survivors);
      }
    } catch (Throwable failure) {
      throw new AssertionError(failure);
    }
  }

  static Usage runRound() throws Exception {
    Object[] survivors = new Object[5000];
    List<FutureTask<?>> tasks = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      tasks.add(new FutureTask<>(() -> runJobs(survivors), null));
      new Thread(tasks.get(i)).start();
    }
    for (FutureTask<?> task : tasks) task.get();
    // Soft references would keep some loaders for as long as the heap has room.
    Check.thrown(OutOfMemoryError.class, () -> survivors[0] = new byte[(int) Runtime.getRuntime().maxMemory()]);
    System.gc();
    return Usage.now();
  }

  /** The least of the last three rounds may not be much above the most of the three that come a third of the way in. */
  static void checkFlat(List<Usage> rounds, String what, ToLongFunction<Usage> size, long slack) {
    int third = rounds.size() / 3;
    long before = rounds.subList(third, third + 3).stream().mapToLong(size).max().getAsLong();
    long after = rounds.subList(rounds.size() - 3, rounds.size()).stream().mapToLong(size).min().getAsLong();
    Check.that(after <= before + slack, what + " stays flat: " + before + " KB, then " + after);
  }

  public static void main(String[] args) throws Exception {
    long seconds = args.length > 0 ? Long.parseLong(args[0]) : 0;
    long pause = args.length > 1 ? Long.parseLong(args[1]) : 0;
    long start = System.currentTimeMillis();
    List<Usage> rounds = new ArrayList<>();
    for (long elapsed = 0; elapsed < seconds || rounds.size() < LEAST_ROUNDS; Thread.sleep(pause)) {
      rounds.add(runRound());
      elapsed = (System.currentTimeMillis() - start) / 1000;
      System.out.println(elapsed + " s, round " + rounds.size() + ", "
          + ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() + " unloaded: " + rounds.get(rounds.size() - 1));
    }
    checkFlat(rounds, "metadata in use", Usage::metadataInUse, 2048);
    checkFlat(rounds, "the live heap", Usage::heapInUse, 4096);
    checkFlat(rounds, "the code cache", Usage::code, 4096);
    if (seconds > 0) checkFlat(rounds, "memory outside the heap", usage -> usage.metadata + usage.rest, 16384);
  }
}
