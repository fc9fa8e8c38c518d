// modes: default
import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** The attach mechanism, through the JDK's client and with requests of our own. */
public class Attaching {
  static final String AGENT = System.getProperty("java.library.path") + "/libheap_agent.so";

  public static class Waiter {
    public static void main(String[] args) throws Exception {
      System.setProperty("set.later", "d\u00e9j\u00e0");
      if (Boolean.getBoolean("suspends")) {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
          if (thread.isDaemon()) Check.equal(0, Jvmti.suspend(thread));
        }
      }
      System.out.print("!");
      System.out.flush();
      System.in.read();
    }
  }

  /** A VM that waits for its input to end. */
  static class Target {
    final Process process;
    final Path socket;

    /** The shell runs `before` under the id that the VM will have. */
    Target(String before, String... options) throws IOException {
      List<String> command = new ArrayList<>(List.of("sh", "-c", before + "; exec env --block-signal=QUIT \"$@\"", "sh"));
      command.addAll(Launch.builder(options).command());
      command.addAll(List.of("-cp", Launch.CLASSES, Waiter.class.getName()));
      process = new ProcessBuilder(command).redirectErrorStream(true).start();
      socket = Path.of("/tmp/.java_pid" + process.pid());
      Check.equal((int) '!', process.getInputStream().read());
    }

    VirtualMachine attach() throws Exception {
      return VirtualMachine.attach(Long.toString(process.pid()));
    }

    SocketChannel connect() throws IOException {
      return SocketChannel.open(UnixDomainSocketAddress.of(socket));
    }

    /** Each | stands for a zero byte. The connection stays open until the VM has answered. */
    String ask(String request) throws IOException {
      try (SocketChannel channel = connect()) {
        channel.write(ByteBuffer.wrap(request.replace('|', '\0').getBytes(StandardCharsets.UTF_8)));
        return new String(Channels.newInputStream(channel).readAllBytes(), StandardCharsets.UTF_8);
      }
    }

    /** Returns all that the VM has printed. */
    String finish() throws Exception {
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      Check.equal(0, process.waitFor());
      Check.that(!Files.exists(socket), "the socket is removed at exit");
      return output;
    }
  }

  static void opensOnRequest() throws Exception {
    Target target = new Target("touch /tmp/.java_pid$$");
    Check.that(!Files.exists(target.socket), "a stale file is removed, and no socket is opened unasked");
    VirtualMachine vm = target.attach();
    Check.equal("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(target.socket)));
    Check.equal("d\u00e9j\u00e0", vm.getSystemProperties().get("set.later"));
    Check.equal(Waiter.class.getName(), vm.getAgentProperties().get("sun.java.command"));
    vm.loadAgentPath(AGENT, "0");
    Check.equal(7, Check.thrown(AgentInitializationException.class, () -> vm.loadAgentPath(AGENT, "7")).returnValue());
    Check.contains(Check.thrown(AgentLoadException.class, () -> vm.loadAgentLibrary("missing")).getMessage(), "missing");

    String other = Files.copy(Path.of(AGENT), Path.of("libother.so")).toAbsolutePath().toString();
    Check.contains(target.ask("1|load|" + other + "|true|early|"), "return code: -1");
    Check.that(!target.ask("1|jcmd|VM.dynlibs|||").contains("libother.so"), "an agent that has failed is unloaded");
    Check.contains(target.ask("1|load|" + other + "|true|7|"), "return code: 7");
    Check.that(target.ask("1|jcmd|VM.dynlibs|||").contains("libother.so"), "unless it has left an environment behind");

    Files.delete(target.socket);
    Check.that(target.attach().getSystemProperties().containsKey("set.later"), "a removed socket is opened again");
    String output = target.finish();
    Check.equal(Check.RELEASE >= 21 ? 2L : 0L, output.lines().filter(line -> line.contains("loaded dynamically")).count());
    Check.that(!output.contains("\"main\""), "attaching prints no thread dump: " + output);
  }

  static void answersCommands(Target target) throws Exception {
    Check.contains(target.ask("1|threaddump|-l|||"), "Waiter.main(");
    Check.equal("0\n", target.ask("1|datadump||||"));
    Check.that(target.ask("1|inspectheap|-live|||").matches("(?s)0\n num .* java.lang.String .java.base@.*Total +\\d+ +\\d+\n"),
        "the histogram has strings and a total");
    Check.contains(target.ask("1|dumpheap|heap.hprof|-live||"), "0\nHeap dump file created");
    Check.contains(new String(Files.readAllBytes(Path.of("heap.hprof")), StandardCharsets.ISO_8859_1), "set.later");
    Check.contains(target.ask("1|dumpheap|heap.hprof|-all||"), "-1\ncannot write heap.hprof");
    Check.contains(target.ask("1|load|" + AGENT + "|true|0|"), "-1\nDynamic agent loading is not enabled");
  }

  static void refusesBadRequests(Target target) throws Exception {
    Check.contains(target.ask("1|dance||||"), "-1\nThis VM has no attach command 'dance'");
    Check.contains(target.ask("2"), "101\n");
    Check.contains(target.ask("1|" + "c".repeat(33)), "-1\na command has at most 32 bytes");
    Check.contains(target.ask("1|load|" + "a".repeat(16385)), "-1\nan argument has at most 16384 bytes");
    Check.contains(target.ask("1|inspectheap|-some|||"), "-1\nexpected -live or -all");

    List<SocketChannel> silent = new ArrayList<>();
    for (int i = 0; i < 40; i++) silent.add(target.connect());
    Check.equal("0\n1", target.ask("1|getversion||||"));
    Check.equal(-1, silent.get(0).read(ByteBuffer.allocate(1)));
    for (SocketChannel channel : silent) channel.close();
  }

  /** A debugger suspends the signal dispatcher and the listener too. */
  static void dumpsWhileSuspended() throws Exception {
    Target target = new Target(":", "-XX:+StartAttachListener", "-Dsuspends=true", "--enable-native-access=ALL-UNNAMED",
        "-Djava.library.path=" + System.getProperty("java.library.path"));
    Files.delete(target.socket);
    target.attach().detach(); // the dispatcher answers its signal
    Check.contains(target.ask("1|threaddump||||"), "Waiter.main(");
    Check.contains(target.ask("1|inspectheap|-live|||"), "java.lang.String");
    try (SocketChannel needsJava = target.connect()) {
      needsJava.write(ByteBuffer.wrap("1\0properties\0\0\0\0".getBytes(StandardCharsets.UTF_8)));
      Thread.sleep(30);
      needsJava.configureBlocking(false);
      Check.equal(0, needsJava.read(ByteBuffer.allocate(1)));
    }
    target.finish();
  }

  public static void main(String[] args) throws Exception {
    opensOnRequest();
    dumpsWhileSuspended();

    Target early = new Target(":", "-Xrs", "-XX:-EnableDynamicAgentLoading");
    answersCommands(early);
    refusesBadRequests(early);
    Check.contains(early.finish(), "Waiter.main(");

    Target quiet = new Target(":", "-XX:+StartAttachListener", "-XX:+EnableDynamicAgentLoading");
    Check.equal("0\nreturn code: 0\n", quiet.ask("1|load|" + AGENT + "|true|0|"));
    Check.equal("", quiet.finish());

    Target closed = new Target(":", "-XX:+StartAttachListener", "-XX:+DisableAttachMechanism");
    Check.that(!Files.exists(closed.socket), "there is no socket");
    closed.finish();
  }
}
