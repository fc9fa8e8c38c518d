// modes: default
// other-jdks: slow
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What is reported and dumped when native code goes wrong. */
public class Crashes {
  static native int overflow(int depth);

  static native void overflowInAttachedThread();

  static native void abort();

  static native void callNowhere();

  public static class Victim {
    static void clear(sun.misc.Unsafe unsafe, long address) {
      unsafe.setMemory(address, 64, (byte) 0);
    }

    static void faultInLeaf(sun.misc.Unsafe unsafe) {
      // Not null, which UBSan would report first. A branch would leave compiled code just before the fault.
      long unmapped = 4096, distance = unsafe.allocateMemory(64) - unmapped;
      for (int i = 200_000; ; i--) clear(unsafe, unmapped + distance * Integer.signum(i));
    }

    public static void main(String[] args) throws Exception {
      System.loadLibrary("jni_tests");
      switch (args[0]) {
        case "overflow" -> overflow(0);
        case "attached" -> overflowInAttachedThread();
        case "leaf" -> faultInLeaf(Dumps.unsafe());
        case "abort" -> abort();
        default -> callNowhere();
      }
    }
  }

  static Launch crash(String dumps, String how) throws Exception {
    return Launch.vm("-Xdump:none", dumps, "-Xjit:sync", "-Djava.library.path=" + System.getProperty("java.library.path"), "-cp", Launch.CLASSES, "Crashes$Victim", how);
  }

  public static void main(String[] args) throws Exception {
    Launch run = crash("-Xdump:system+java+heap:events=gpf,file=dump.%seq", "overflow");
    for (String part : List.of("overflowed the thread's stack", "Java_Crashes_overflow", "at Crashes$Victim.main", "heap dump is in dump.3")) run.fails(128 + 11, part);
    Inspector.find(Inspector.inspect("dump.1", "stack", "main"), "Crashes.overflow.* native\n.*Victim.main");
    Check.contains(Files.readString(Path.of("dump.2")), "Crashes$Victim.main(");
    Check.that(HeapDumps.instancesIn("dump.3", "java.lang.String") > 100, "the heap dump can be read");

    crash("-Xdump:system:events=gpf,file=leaf.core", "leaf").fails(128 + 11, "a C function called by the compiled code of").fails(128 + 11, "at Crashes$Victim.main");
    Inspector.find(Inspector.inspect("leaf.core", "stack", "main"), "Victim.faultInLeaf.* compiled\n.*Victim.main");

    crash("-Xdump:none", "attached").fails(128 + 11, "overflowed the thread's stack");
    crash("-Xdump:none", "abort").fails(128 + 6, "crashed: SIGABRT").fails(128 + 6, "at Crashes.abort").fails(128 + 6, "vm::launcher::runMainThread+0x");
    crash("-Xdump:none", "nowhere").fails(128 + 11, "0x0 is not code").fails(128 + 11, "at Crashes.callNowhere");
  }
}
