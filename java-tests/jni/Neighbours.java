// modes: default
// unsanitized: the sanitizer must be the first library to load, and takes the faults of other libraries
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import sun.misc.Signal;

/** What the native libraries in the VM's process expect of it. */
public class Neighbours {
  static final String LIBRARY = Launch.BUILD + "/java-tests/libneighbour_tests.so";

  static native void spoilFloatingPoint();
  static native boolean callInOwnMode(Runnable action);
  static native void installFaultHandler();
  static native boolean isReadable(long address);
  static native boolean callWithSignalsBlocked();
  static native Object firstOfManyLocals(int count);
  static native void ensureLocals(int count);
  static native void addExitHandler();
  static native void destroyFromNewThread();
  static native int destroyFromThisThread();
  static native int checkVersion(int version);

  static volatile double smallest = Double.MIN_NORMAL;
  static volatile int[] missing;
  static volatile boolean hasFaulted;

  static void checkArithmetic() {
    Check.that(Double.doubleToRawLongBits(smallest / 2) != 0, "subnormal numbers are kept");
    Check.that(1 + smallest == 1, "sums are rounded to the nearest");
  }

  static int length(int[] array) {
    return array.length;
  }

  /** The children compile at once, and compiled code finds a null by its fault. */
  static void faultInCompiledCode() {
    for (int i = 0; i < 10; i++) length(new int[1]);
    try {
      length(missing);
    } catch (NullPointerException expected) {
      hasFaulted = true;
    }
  }

  static void collect() {
    System.gc();
  }

  static void runJob(String job) {
    switch (job) {
      case "install" -> installFaultHandler();
      case "probe" -> Check.that(!isReadable(8), "the library's handler gets its fault");
      case "fault" -> {
        faultInCompiledCode();
        Check.that(hasFaulted, "the VM gets its fault");
      }
      case "crash" -> isReadable(16);
      case "blocked-thread" -> Check.that(callWithSignalsBlocked() && hasFaulted, "Java runs, and the mask comes back");
      case "terminate" -> {
        Signal.raise(new Signal("TERM"));
        while (true) LockSupport.park();
      }
      case "arithmetic" -> checkArithmetic();
      case "spoil" -> {
        for (int i = 0; i < 10; i++) spoilFloatingPoint();
      }
      case "handlers" -> {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        addExitHandler();
      }
      case "exit" -> System.exit(4);
      case "destroy" -> destroyFromNewThread();
      case "destroy-here" -> System.out.println(destroyFromThisThread());
      default -> throw new AssertionError(job);
    }
  }

  /** Words that start with a dash are options, and the others are jobs. */
  static Launch child(Map<String, String> environment, String words) throws Exception {
    List<String> command = new ArrayList<>(List.of("-Xjit:count=1,sync,exclude=java.", "-cp", Launch.CLASSES, "Neighbours"));
    for (String word : words.split(" ")) command.add(word.startsWith("-") ? 0 : command.size(), word);
    return Launch.vm(environment, command.toArray(String[]::new));
  }

  static void checkSignals() throws Exception {
    child(Map.of(), "blocked-thread").prints("");
    child(Map.of("LD_PRELOAD", LIBRARY, "BLOCK_SIGNALS", ""), "arithmetic fault handlers terminate").fails(128 + 15, "hook");
    Map<String, String> handledFirst = Map.of("LD_PRELOAD", LIBRARY, "HANDLE_FAULTS", "");
    child(handledFirst, "probe fault probe").prints("");
    child(handledFirst, "-XX:-UseSignalChaining -XX:-CreateCoredumpOnCrash probe").fails(128 + 11, "The VM has crashed");
    Map<String, String> chaining = Map.of("LD_PRELOAD", System.getProperty("java.home") + "/lib/libjsig.so");
    child(chaining, "-XX:-CreateCoredumpOnCrash install probe fault probe crash").fails(128 + 11, "address 0x10");

    Signal broken = new Signal("PIPE");
    Signal.handle(broken, Signal.handle(broken, signal -> {}));
    Pipe pipe = Pipe.open();
    pipe.source().close();
    Check.thrown(IOException.class, () -> pipe.sink().write(ByteBuffer.allocate(1)));
    Check.equal(new Signal("CHLD").getNumber(), new Signal("CLD").getNumber());
  }

  static void checkFloatingPoint() throws Exception {
    checkArithmetic();
    Check.that(callInOwnMode(Neighbours::checkArithmetic), "the caller has its mode back");
    child(Map.of(), "spoil arithmetic").fails(1, "subnormal");
    child(Map.of(), "-XX:+RestoreMXCSROnJNICalls spoil arithmetic").prints("");
    child(Map.of(), "-Xcheck:jni spoil arithmetic").fails(0, "it has changed the floating-point mode");
  }

  static void checkEndings() throws Exception {
    child(Map.of(), "handlers").prints("hook\nexit handler\n");
    child(Map.of(), "handlers exit").fails(4, "hook\nexit handler\n");
    child(Map.of(), "handlers destroy").prints("hook\ndestroyed 0, VMs 0, GetEnv -2, attach -1\nexit handler\n");
    child(Map.of(), "handlers destroy-here").prints((Check.RELEASE == 17 ? "hook\n0\n" : "-1\nhook\n") + "exit handler\n");
  }

  public static void main(String[] args) throws Exception {
    System.load(LIBRARY);
    for (String job : args) runJob(job);
    if (args.length > 0) return;
    checkSignals();
    checkFloatingPoint();
    checkEndings();
    Check.equal(List.of(-1, 0, -1), List.of(checkVersion(0x10001), checkVersion(0x10008), checkVersion(0x7f0000)));
    for (int count : new int[] {16_380, 1_100_000, 10}) Check.equal("first", firstOfManyLocals(count));
    Check.contains(Check.thrown(OutOfMemoryError.class, () -> ensureLocals(100_000_000)).getMessage(), "local references");
  }
}
