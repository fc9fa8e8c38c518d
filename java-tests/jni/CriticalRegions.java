// modes: default
// other-jdks: slow
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.stream.IntStream;

/** An array stays where it is throughout a JNI critical region, whatever is collected meanwhile and by whom. */
public class CriticalRegions {
  static native void incrementAfter(int[] array, int index, Runnable action);

  static native char firstCharAfter(String text, Runnable action);

  static native long begin(Object array);

  static native void incrementAndEnd(int[] array, long elements);

  static native void awaitSignal(int[] signals);

  static volatile Object garbage;

  static void allocate() {
    for (int i = 0; i < 1500; i++) garbage = new byte[1000];
  }

  static void everyKindOfArray() {
    for (int length : new int[] {1, 20_000, 500_000}) {
      for (Runnable aging : List.<Runnable>of(() -> {}, CriticalRegions::allocate, System::gc)) {
        allocate();
        int[] array = new int[length];
        int hash = System.identityHashCode(array);
        aging.run();
        incrementAfter(array, length - 1, () -> {
          allocate();
          incrementAfter(array, length - 1, CriticalRegions::allocate);
          synchronized (array) { System.gc(); }
          array[length - 1]++;
          allocate();
        });
        allocate();
        Check.equal(3, array[length - 1]);
        Check.equal(hash, System.identityHashCode(array));
      }
    }
  }

  static void regionsEndInAnyOrderAndAnyCall() {
    int[] first = {1};
    int[] second = {10};
    long firstElements = begin(first);
    long secondElements = begin(second);
    System.gc();
    incrementAndEnd(first, firstElements);
    System.gc();
    incrementAndEnd(second, secondElements);
    Check.equal(13, first[0] + second[0]);
  }

  static void threadsShareAnArray() throws InterruptedException {
    int[] counts = new int[4];
    List<Thread> threads = IntStream.range(0, 4).mapToObj(index -> new Thread(() -> {
      for (int i = 0; i < 3; i++) incrementAfter(counts, index, CriticalRegions::allocate);
    })).toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) thread.join();
    Check.equal(new int[] {3, 3, 3, 3}, counts);
  }

  static void othersCollectMeanwhile() throws InterruptedException {
    int[] signals = new int[2];
    Thread holder = new Thread(() -> awaitSignal(signals));
    holder.start();
    for (; signals[0] == 0; VarHandle.fullFence()) Thread.yield();
    allocate();
    System.gc();
    signals[1] = 1;
    holder.join();
  }

  static void aRegionEndsWithItsThread() throws InterruptedException {
    WeakReference<?>[] array = {null};
    Thread holder = new Thread(() -> {
      int[] held = new int[1];
      array[0] = new WeakReference<>(held);
      begin(held);
    });
    holder.start();
    holder.join();
    while (array[0].get() != null) System.gc();
  }

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      for (String policy : List.of("gencon", "optthruput", "semispace", "immix")) {
        Launch run = Launch.vm("-Xgcpolicy:" + policy, "-Xmx24m", "-Xmn1m", "-Xcompactgc", "-Xcheck:gc:abort", "-Xgc:fvtest=forcePoisonEvacuate",
            "-Xdump:system:events=vmstop,file=" + policy + ".core", "-Djava.library.path=" + System.getProperty("java.library.path"),
            "-cp", Launch.CLASSES, "CriticalRegions", "run");
        String pinned = Inspector.find(Inspector.inspect(policy + ".core", "object", run.out().trim()), "object (0x\\w+) .*length 777");
        Check.contains(Inspector.inspect(policy + ".core", "rootpathfind", pinned), "pinned by a JNI critical region");
        String faults = Inspector.inspect(policy + ".core", "gccheck");
        Check.that(run.status() == 0 && faults.matches("objects \\d+  bad-references 0\n"), run + faults);
      }
      return;
    }
    System.loadLibrary("jni_tests");
    everyKindOfArray();
    regionsEndInAnyOrderAndAnyCall();
    threadsShareAnArray();
    othersCollectMeanwhile();
    aRegionEndsWithItsThread();
    for (char first : "a\u20ac".toCharArray()) Check.equal(first, firstCharAfter(first + "bc", System::gc));
    Check.thrown(IllegalArgumentException.class, () -> begin(new Object[1]));

    // For the dump at exit.
    garbage = new byte[50_000];
    long elements = begin(new int[777]);
    System.gc();
    System.out.printf("0x%x%n", elements - 16);
    System.exit(0);
  }
}
