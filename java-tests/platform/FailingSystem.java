// modes: default
// timeout: 600
// other-jdks: slow
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/**
 * Fails the first, the second and so on of each kind of request to the system, until the program no longer makes so many.
 * Each run must end well, or with a Java error or a message. `new` is sampled; -Dstep=1 tries them all.
 */
public class FailingSystem {
  public static class Worker {
    static int square(int n) { return n * n; }

    public static void main(String[] args) throws Exception {
      List<Object> kept = new ArrayList<>();
      Thread other = new Thread(() -> kept.add(ByteBuffer.allocateDirect(100)));
      other.start();
      other.join();
      for (int i = 0; i < 12_000; i++) kept.add(new long[square(i % 20)]);
      System.gc();
      new Deflater().setDictionary(new byte[10]);
      System.out.println(kept.size());
    }
  }

  /** False if the program made fewer such requests. */
  static boolean survives(String fault, String... options) throws Exception {
    ProcessBuilder builder = Launch.builder(options);
    builder.command().addAll(List.of("-Xfail:" + fault, "-Xgcthreads2", "-Xjit:count=200", "-cp", Launch.CLASSES, "FailingSystem$Worker"));
    Launch run = Launch.of(builder);
    boolean isExplained = run.err().contains("error: ") || run.err().contains("OutOfMemoryError");
    Check.that(run.status() == 0 ? run.out().endsWith("12001\n") || isExplained : run.status() == 1 && isExplained, fault + " " + List.of(options) + ": " + run);
    if (fault.startsWith("write") && run.err().contains("made to fail")) Check.contains(run.err(), "No space left on device");
    return run.err().contains("is made to fail");
  }

  static void sweep(String kind, int step, String... options) throws Exception {
    int number = 1;
    for (; survives(kind + "=" + number, options); number += step) survives(kind + "=" + number + "+", options);
    Check.that(number > 1, "the program needs a " + kind);
  }

  public static void main(String[] args) throws Exception {
    sweep("allocation", 1);
    sweep("mapping", 1);
    sweep("mapping", 1, "-Xgcpolicy:semispace");
    sweep("thread", 1);
    sweep("new", Integer.getInteger("step", 997));
    sweep("write", 3, "-Xverbosegclog:gc.xml", "-Xdump:java:events=vmstop,file=threads.%seq");
    Check.that(survives("write=1", "-Xtrace:chrome=trace.json") && survives("write=1", "-Xprof:file=stacks"), "they write");
    sweep("allocation", 1, "-Xtrace:ring");
    for (String dump : List.of("system", "heap")) Check.that(survives("write=2", "-Xdump:" + dump + ":events=vmstop,file=" + dump), "it writes");
    Launch.vm("-Xfail:write=1", "-Xshare:dump=snapshot").fails(1, "cannot write snapshot: No space left");
    Launch.vm("-Xfail:disk=1", "-version").fails(1, "it takes allocation, new, mapping, thread or write");
  }
}
