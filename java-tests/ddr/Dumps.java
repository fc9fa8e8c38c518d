// modes: default
// other-jdks: slow
import java.io.DataInputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.zip.GZIPInputStream;

/** Makes real dumps, and asks the inspector what is in them. */
public class Dumps {
  static class Marker {
    int number = -42;
    Object next;
  }

  static sun.misc.Unsafe unsafe() throws Exception {
    var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    return (sun.misc.Unsafe) field.get(null);
  }

  public static class Stuck {
    static final Marker[] markers = {new Marker(), new Marker(), new Marker()};

    static void cross(String name, Object first, Object second, Phaser both) {
      new Thread(() -> {
        synchronized (first) {
          both.arriveAndAwaitAdvance();
          synchronized (second) { both.arrive(); }
        }
      }, name).start();
    }

    public static void main(String[] args) throws Exception {
      Phaser both = new Phaser(2);
      cross("left", markers[0], markers[1], both);
      cross("right", markers[1], markers[0], both);
      while (ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) Thread.sleep(5);
      synchronized (markers[2]) {
        System.out.println("stuck");
        if (args.length > 0) System.in.read();
        Runtime.getRuntime().halt(0);
      }
    }
  }

  public static class Crash {
    static int inner(int round) {
      if (round % 1000 == 0) maybeFault(round);
      return round;
    }

    static void maybeFault(int round) {
      if (System.nanoTime() != 0) faultIf(round == 2_000_000);
    }

    static native void faultIf(boolean isDue);

    static int outer(int round) { return inner(round) + 1; }

    public static void main(String[] args) {
      System.loadLibrary("jni_tests");
      for (int round = 1; ; round++) outer(round);
    }
  }

  public static class Damage {
    static final Marker victim = new Marker();
    static final Marker beheaded = new Marker();

    public static void main(String[] args) throws Exception {
      unsafe().putInt(victim, unsafe().objectFieldOffset(Marker.class.getDeclaredField("next")), 0x1234);
      unsafe().putInt(beheaded, 0L, 0x5678);
      throw new IllegalStateException();
    }
  }

  public static class Hog {
    public static void main(String[] args) {
      for (List<long[]> all = new ArrayList<>(); ; ) all.add(new long[1000]);
    }
  }

  static String inspect(String... arguments) throws Exception { return Inspector.inspect(arguments); }

  static String find(String text, String pattern) { return Inspector.find(text, pattern); }

  /** Follows the commands that the inspector prints for pointers, from a class to its method of that number. */
  static String fieldOfMethod(String core, String type, int index, String field) throws Exception {
    String address = find(inspect(core, "classforname", type), "address (0x\\w+)");
    String methods = find(inspect(core, "vm::Class", address), "field methods .* value (!.*)");
    String first = inspect(core, find(inspect(core, methods), "field _M_ptr .* value (!.*)"));
    long method = Long.decode(find(first, "address (0x\\w+)")) + index * Long.decode(find(first, "bytes (\\d+)"));
    return find(inspect(core, "vm::Method", Long.toHexString(method)), "field " + field + " .* value (0x\\w+)");
  }

  static void deadlock() throws Exception {
    Launch.vm("-Xdump:system+java:events=vmstop,file=stuck.%seq", "-Xdump:heap:events=vmstop,file=heap.gz", "-cp", Launch.CLASSES, "Dumps$Stuck")
        .prints("stuck\n");
    String core = "stuck.1";
    Check.equal("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(Path.of(core))));
    Check.contains(Files.readString(Path.of("stuck.2")), "\"left\"");
    try (DataInputStream heap = new DataInputStream(new GZIPInputStream(Files.newInputStream(Path.of("heap.gz"))))) {
      Check.equal("JAVA PROFILE 1.0.2", new String(heap.readNBytes(18)));
    }

    find(inspect(core, "threads"), "thread left .* status Blocked");
    find(inspect(core, "deadlock"), "thread right  wants 0x\\w+ Dumps.Marker  owner left");
    String monitors = inspect(core, "monitors");
    find(monitors, "Marker  lock inflated  owner left  entries 1\n  blocked right");
    String flat = find(monitors, "object (0x\\w+) Dumps.Marker  lock flat  owner main");
    find(inspect(core, "object", flat), "field number  offset \\d+  value -42");
    find(inspect(core, "whatis", flat), "Dumps.Marker  offset 0");
    find(inspect(core, "rootpathfind", find(monitors, "object (0x\\w+) Dumps.Marker  lock inflated")), "root .*");
    find(inspect("--json", core, "histogram", "Dumps$Marker"), "\"instances\": 3, ");
    find(inspect(core, "stackslots", "left"), "Stuck.lambda\\$cross.* line \\d+ .* interpreted\n    slot local 0  value 0x\\w+ Dumps.Marker");
    Check.contains(inspect(core, "gccheck"), "bad-references 0");
    String type = find(inspect(core, "classforname", "java/lang/Object"), "address (0x\\w+)");
    find(inspect(core, "!vm::Class", type), "field state .* value Initialized");
    find(inspect(core, "nativememinfo"), "category Threads  bytes [1-9]\\d*  blocks \\d+  mapped [1-9](?s).*category Arenas");
    Check.contains(inspect(core, "findmethodfrompc", fieldOfMethod(core, "Dumps$Stuck", 1, "codeStart")), "method Dumps$Stuck.cross(");
    Check.contains(inspect(core, "dumpallregions") + inspect(core, "cardtable"), "space tenure");
    Check.contains(inspect(core, "object", "0x10"), "corrupt data at 0x10");
    Check.contains(inspect(core, "nonsense"), "no command or structure 'nonsense'");
    Check.contains(inspect("stuck.2", "threads"), "not an x86-64 core file");
  }

  static void livingProcess() throws Exception {
    Process stuck = Launch.builder("-cp", Launch.CLASSES, "Dumps$Stuck", "wait").start();
    Check.equal("stuck", stuck.inputReader().readLine());
    String found = inspect("--pid", Long.toString(stuck.pid()), "deadlock");
    stuck.getOutputStream().close();
    // Some systems let only a process's ancestors read it.
    Check.that(found.contains("owner left") || found.contains("cannot inspect"), found);
  }

  static void crash() throws Exception {
    Launch run = Launch.vm("-Xjit:sync", "-Xdump:system:events=gpf,file=crash", "-Djava.library.path=" + System.getProperty("java.library.path"),
        "-cp", Launch.CLASSES, "Dumps$Crash");
    for (String part : List.of("SIGSEGV", "at Dumps$Crash.outer", "libjni_tests.so", "vm-ddr inspect crash")) run.fails(128 + 11, part);
    find(inspect("crash", "stack", "main"), "faultIf.* native\n.*\n.*inner\\(I\\)I  line \\d+ .* inlined\n.*outer");
    Check.contains(inspect("crash", "findmethodfrompc", fieldOfMethod("crash", "Dumps$Crash", 1, "compiledEntry")), "method Dumps$Crash.inner(I)I  tier ");
  }

  static void damagedHeap() throws Exception {
    Launch.vm("-Xdump:system:events=uncaught,filter=java/lang/Illegal*,file=damage", "-cp", Launch.CLASSES, "Dumps$Damage").fails(1, "is in damage");
    String found = inspect("damage", "gccheck");
    find(found, "Dumps.Marker  field next  bad-reference 0x91a0");
    find(found, "error corrupt data at 0x");
    Check.contains(inspect("damage", "histogram"), "java.lang.IllegalStateException");
  }

  public static void main(String[] args) throws Exception {
    deadlock();
    livingProcess();
    crash();
    damagedHeap();
    Launch.vm("-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=full.hprof", "-cp", Launch.CLASSES, "Dumps$Hog").fails(1, "is in full.hprof");
    Check.that(Files.size(Path.of("full.hprof")) > 10 << 20, "the dump holds the arrays");
    Launch.vm("-Xdump:heap:events=never", "-version").fails(1, "the events are");
  }
}
