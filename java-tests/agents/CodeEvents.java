// modes: default jit
import java.lang.ref.Reference;
import java.net.URL;
import java.net.URLClassLoader;

/** The events from which a JVMTI profiler learns where compiled code is. */
public class CodeEvents {
  static class Worker implements Runnable {
    static volatile Object sink;

    static void inner(int i) {
      sink = new int[i & 3];
    }

    static void watched() {
      for (int i = 0; i < 20_000; i++) inner(i);
    }

    @Override public void run() {
      watched();
    }
  }

  static long loads() {
    return HeapAgent.count(HeapAgent.COMPILED_METHOD_LOAD);
  }

  static void runInPassingLoader() throws Exception {
    URL classes = CodeEvents.class.getProtectionDomain().getCodeSource().getLocation();
    try (var loader = new URLClassLoader(new URL[] {classes}, null)) {
      var constructor = loader.loadClass("CodeEvents$Worker").getDeclaredConstructor();
      constructor.setAccessible(true);
      Runnable worker = (Runnable) constructor.newInstance();
      String notes = "";
      while (!notes.contains("inner")) {
        worker.run();
        notes += HeapAgent.codeNotes();
      }
      Check.that(!notes.contains("fault"), notes);

      long before = loads();
      HeapAgent.generate(HeapAgent.COMPILED_METHOD_LOAD);
      Check.that(loads() > before, "the code is announced again");
      Reference.reachabilityFence(worker);
    }
  }

  public static void main(String[] args) throws Exception {
    HeapAgent.watchCode("watched");
    HeapAgent.enable(HeapAgent.COMPILED_METHOD_LOAD, true);
    HeapAgent.enable(HeapAgent.COMPILED_METHOD_UNLOAD, true);
    runInPassingLoader();
    while (HeapAgent.count(HeapAgent.COMPILED_METHOD_UNLOAD) < loads()) {
      System.gc();
      Thread.sleep(1);
    }
    Check.that(!HeapAgent.codeNotes().contains("fault"), "the maps are sound");

    HeapAgent.enable(HeapAgent.DYNAMIC_CODE_GENERATED, true);
    HeapAgent.generate(HeapAgent.DYNAMIC_CODE_GENERATED);
    Check.that(HeapAgent.count(HeapAgent.DYNAMIC_CODE_GENERATED) > 0, "the stubs are announced");
  }
}
