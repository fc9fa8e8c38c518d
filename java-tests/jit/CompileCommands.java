// modes: default
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** -XX:CompileCommand decides what is compiled and inlined, and a blackhole keeps an allocation alive. */
public class CompileCommands {
  public static class Benchmark {
    static void sink(Object object, long number, double fraction) {}

    static int a, b;

    // Too long to be inlined unasked.
    static void large(Object object) {
      a += object != null ? 1 : 0;
      a += b; b ^= a; a -= b; b += a; a ^= b; b -= a; a += b; b ^= a; a -= b; b += a; a ^= b; b -= a;
      a += b; b ^= a; a -= b; b += a; a ^= b; b -= a; a += b; b ^= a; a -= b; b += a; a ^= b; b -= a;
      a += b; b ^= a; a -= b; b += a; a ^= b; b -= a; a += b; b ^= a; a -= b; b += a; a ^= b; b -= a;
    }

    static void allocate(int count) {
      for (int i = 0; i < count; i++) {
        Object object = new Object();
        sink(object, i * 3L, i * 0.5);
        if (i % 64 == 0) large(object);
      }
    }

    public static void main(String[] args) {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      for (int i = 0; i < 1000; i++) allocate(128);
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 500; i++) allocate(128);
      System.out.print((threads.getCurrentThreadAllocatedBytes() - before) / 1000);
    }
  }

  /** Prints the bytes that 64 iterations allocate. */
  static Launch run(String... commands) throws Exception {
    List<String> line = new ArrayList<>(List.of("-Xjit:sync,verify,verbose,count=10", "-XX:CompileCommand=quiet",
        "-XX:CompileOnly=*Benchmark"));
    for (String command : commands) line.add(command.startsWith("-") ? command : "-XX:CompileCommand=" + command);
    line.addAll(List.of("-cp", Launch.CLASSES, Benchmark.class.getName()));
    return Launch.vm(line.toArray(String[]::new));
  }

  public static void main(String[] args) throws Exception {
    Launch plain = run().prints("8");
    Check.that(plain.err().lines().allMatch(line -> line.contains("Benchmark.") || line.contains("it is excluded")), plain.err());
    run("inline,CompileCommands$Benchmark::large").prints("0");
    run("dontinline *Benchmark sink (Ljava/lang/Object;").prints("512");
    run("dontinline,*Benchmark.sink(I)V").prints("8");
    Check.contains(run("exclude,*.alloc*").prints("512").err(), "allocate(I)V (not compiled: it is excluded)");

    Files.writeString(Path.of("commands"), "\ufeff# As JMH writes it\r\n\r\n inline,*.large \r\nblackhole,*Benchmark.sink\r\n");
    run("-XX:CompileCommandFile=commands").prints("512");
    Launch.vm("-XX:CompileCommand=exclude,java.lang.String::indexOf", "-version")
        .prints("CompileCommand: exclude java/lang/String.indexOf bool exclude = true\n");

    Files.writeString(Path.of("commands"), "quiet\rforget,*.*\n");
    run("-XX:CompileCommandFile=commands").fails(1, "line 2: there is no command 'forget'");
    run("exclude,String").fails(1, "'String' is no method");
    run("exclude,java*String::length").fails(1, "a * in the middle");
  }
}
