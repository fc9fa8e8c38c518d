// modes: default
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A request to a thread is two words, which the VM and the inspector write one after the other. This leaves a thread
 * of compiled code between the two writes, with its poll limit raised and no request.
 */
public class InterruptedInspection {
  public static class Program {
    static int fibonacci(int n) {
      return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    public static void main(String[] args) throws Exception {
      Thread caller = new Thread(() -> { while (fibonacci(20) > 0) {} }, "caller");
      caller.setDaemon(true);
      caller.start();
      Served.main(args);
    }
  }

  static long offsetOf(String field, String structure, Served vm, String address) throws Exception {
    return Long.parseLong(Inspector.find(Inspector.inspect("--pid", vm.pid(), structure, address), "offset (\\d+) +field " + field + " "));
  }

  static long ticksOf(Served vm, long thread) throws Exception {
    String stat = Files.readString(Path.of("/proc/" + vm.pid() + "/task/" + thread + "/stat"));
    return Long.parseLong(stat.substring(stat.lastIndexOf(')')).split(" ")[12]);
  }

  public static void main(String[] args) throws Exception {
    try (Served vm = new Served(Program.class, "-XX:+StartAttachListener")) {
      while (!vm.jcmd("Compiler.codelist").matches("(?s).* 2 0 \\S*Program.fibonacci.*")) Thread.yield();
      String stack = Inspector.inspect("--pid", vm.pid(), "stack", "caller");
      if (stack.contains("cannot inspect")) return; // some systems let only a process's ancestors read it
      String thread = Inspector.find(stack, "address (0x\\w+)");
      long limit = Long.decode(thread) + offsetOf("safepoint", "vm::Thread", vm, thread) + offsetOf("pollLimit", "vm::SafepointPart", vm, thread);
      long osId = Long.decode(Inspector.find(vm.jcmd("Thread.print"), "\"caller\".*nid=(0x\\w+)"));
      try (RandomAccessFile memory = new RandomAccessFile("/proc/" + vm.pid() + "/mem", "rw")) {
        memory.seek(limit);
        memory.writeLong(-1);
      }
      // A thread that overflowed its stack would be gone before it had used this much of a processor.
      for (long end = ticksOf(vm, osId) + 10; ticksOf(vm, osId) < end;) Thread.yield();
      Check.contains(vm.jcmd("Thread.print"), "\"caller\"");
    }
  }
}
