// modes: default
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.zip.GZIPInputStream;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** What jcmd, jinfo and jconsole ask of a running VM. */
public class DiagnosticCommands {
  public static class Program {
    interface Shape {}
    static class Circle implements Shape {}
    static class Wheel extends Circle {}

    static final List<Object> kept = new ArrayList<>(List.of(new Wheel(), new Wheel(), new Wheel()));
    static final ReentrantLock lock = new ReentrantLock();
    static volatile boolean isDone;

    static void spin() {
      while (!isDone) Thread.onSpinWait();
    }

    public static void main(String[] args) throws Exception {
      for (int i = 0; i < 3; i++) {
        ClassLoader loader = new URLClassLoader("plugin", new URL[] {Path.of(Launch.CLASSES).toUri().toURL()}, null);
        kept.add(loader.loadClass(Circle.class.getName()));
      }
      lock.lock();
      Thread spinner = new Thread(Program::spin, "spinner");
      spinner.start();
      Served.main(args);
      isDone = true;
    }
  }

  static void parses(Served vm) throws Exception {
    Check.that(vm.jcmd("").lines().toList().containsAll(List.of("Thread.print", "GC.run", "help")), "help is the default");
    Check.contains(vm.jcmd("help GC.heap_dump"), "Syntax : GC.heap_dump [options] <filename>");
    Check.equal(vm.jcmd("help Thread.print"), vm.jcmd("Thread.print -h"));
    Check.equal(Check.RELEASE >= 21, vm.jcmd("help").contains("Thread.dump_to_file"));
    vm.refuses("Thread.prnt", "The nearest is Thread.print");
    vm.refuses("Thread.print -x", "Unknown argument '-x'");
    vm.refuses("help -all\nVM.version", "on one line");
    vm.refuses("Thread.print -l -l", "given twice");
    vm.refuses("Thread.print -l=maybe", "must be true or false");
    vm.refuses("GC.heap_dump", "'filename' is mandatory");
    vm.refuses("GC.heap_dump -al", "Unknown argument '-al'");
    vm.refuses("GC.heap_dump 'a b", "is not closed");
    vm.refuses("GC.heap_dump -gz=x a", "'-gz'");
    vm.refuses("GC.heap_dump -gz=10 a", "out of range");
  }

  static void describes(Served vm) throws Exception {
    Check.contains(vm.jcmd("VM.version"), "JDK " + Check.RELEASE);
    Check.contains(vm.jcmd("VM.command_line"), "-Dshop=corner");
    Check.contains(vm.jcmd("VM.system_properties"), "shop=corner");
    Check.contains(vm.jcmd("VM.dynlibs"), "libjava.so");
    Check.contains(vm.jcmd("VM.info"), "hsperfdata_");
    Inspector.find(vm.jcmd("VM.uptime -date"), "^\\d{4}-.*: \\d+\\.\\d{3} s");
    Inspector.find(vm.jcmd("VM.native_memory summary"), "threads +[1-9]");
    Inspector.find(vm.jcmd("VM.metaspace"), "Metaspace +total [1-9]");
    Inspector.find(vm.jcmd("GC.heap_info"), "Tenured Gen .* limit 65536K");
    Inspector.find(vm.jcmd("GC.class_histogram"), ": +3 +\\d+  DiagnosticCommands.Program.Wheel\n");
    Check.contains(vm.jcmd("GC.finalizer_info"), "No instances");
    Check.contains(vm.jcmd("VM.classloaders"), "+-- \"plugin\", java.net.URLClassLoader (+ 2 more)");
    Inspector.find(vm.jcmd("VM.classloader_stats"), " 2 +[1-9]\\d* +\\d+  java.net.URLClassLoader");
    Inspector.find(vm.jcmd("VM.class_hierarchy -i -s DiagnosticCommands$Program$Circle"),
        "\\|  \\|--.*Wheel/0x\\w+\n\\|  \\|  implements .*Shape/0x\\w+ \\(inherited intf\\)");

    Check.that(!vm.jcmd("Thread.print").matches("(?s).*(ownable|cpu=).*"), "a plain dump has no extras");
    String dump = vm.ask("threaddump", "-e -l", "");
    Inspector.find(dump, "(?s)\"main\" .*?cpu=\\d+\\.\\d+ms allocated=[1-9].*?synchronizers:\n\t- <0x\\w+> \\(a [\\w.]+ReentrantLock");
  }

  static void changesFlagsAndLog(Served vm) throws Exception {
    Check.contains(vm.jcmd("VM.flags"), "-XX:+DisableExplicitGC");
    Inspector.find(vm.jcmd("VM.flags -all"), "HeapDumpOnOutOfMemoryError += false");
    Check.equal("0\n-XX:MaxHeapSize=67108864\n", vm.ask("printflag", "MaxHeapSize", ""));
    Check.equal("0\nno such flag 'Nope'\n", vm.ask("printflag", "Nope", ""));
    Check.equal("0\n", vm.ask("setflag", "HeapDumpOnOutOfMemoryError", "1"));
    vm.jcmd("VM.set_flag HeapDumpPath '/a b'");
    Check.contains(vm.jcmd("VM.flags"), "-XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=/a b");
    vm.refuses("VM.set_flag MaxHeapSize 1", "cannot be changed");

    vm.refuses("VM.log what=gc=loud", "loud");
    Check.contains(vm.jcmd("VM.log what=gc output=gc.log decorators=none list"), "gc.log");
    vm.jcmd("GC.run");
    vm.jcmd("VM.log disable");
    vm.jcmd("GC.run");
    Inspector.find(Files.readString(Path.of("gc.log")), "^GC\\(\\d+\\) Pause Full \\(Diagnostic Command\\) [^\n]*\n$");
  }

  static void writesFiles(Served vm) throws Exception {
    Check.contains(vm.jcmd("GC.heap_dump -gz=2 \"a %p.bin\""), "a " + vm.pid() + ".bin");
    try (var in = new GZIPInputStream(Files.newInputStream(Path.of("a " + vm.pid() + ".bin")))) {
      Check.equal("JAVA PROFILE", new String(in.readNBytes(12)));
    }
    Files.writeString(Path.of("old"), "old");
    Files.createSymbolicLink(Path.of("link"), Path.of("old"));
    vm.refuses("GC.heap_dump -all old", "File exists");
    vm.refuses("GC.heap_dump -all -overwrite link", "File exists");
    vm.jcmd("GC.heap_dump -all -overwrite filename=old");
    Check.that(Files.size(Path.of("old")) > 1000, "the dump has replaced the file");

    vm.jcmd("Dump.system live.core");
    Check.contains(Inspector.inspect("live.core", "stack", "spinner"), "Program.spin(");
    Files.delete(Path.of("live.core"));
    if (Check.RELEASE < 21) return;
    vm.refuses("Thread.dump_to_file -format=xml t", "plain or json");
    vm.jcmd("Thread.dump_to_file -format=json threads.json");
    Check.contains(Files.readString(Path.of("threads.json")), "\"name\": \"spinner\"");
  }

  static void profilesAndTraces(Served vm) throws Exception {
    vm.refuses("Profiler.stop", "not running");
    vm.refuses("Profiler.start file=missing/stacks", "cannot write");
    do {
      vm.jcmd("Profiler.start file=stacks");
      vm.refuses("Profiler.start", "already running");
      vm.jcmd("GC.class_histogram");
    } while (!vm.jcmd("Profiler.stop").contains("Program.spin"));
    Inspector.find(Files.readString(Path.of("stacks")), "Thread.run;.*Program.spin");

    vm.refuses("Trace.start events=MethodEntered", "only with -Xtrace");
    vm.refuses("Trace.start events=Nonsense", "no event or topic");
    Check.contains(vm.jcmd("Trace.start events=PauseEnded print=first"), "trace 1");
    vm.jcmd("Trace.start events=PauseEnded print=second");
    vm.jcmd("GC.run");
    vm.jcmd("Trace.stop 1");
    vm.refuses("Trace.stop 1", "No such trace");
    vm.jcmd("GC.run");
    Check.equal("Stopped trace 2\n", vm.jcmd("Trace.stop"));
    Check.contains(Files.readString(Path.of("first")), "\"Attach Listener\" PauseEnded");
    Check.equal(List.of(1, 2), List.of(Files.readAllLines(Path.of("first")).size(), Files.readAllLines(Path.of("second")).size()));
  }

  static void showsCompiledCode(Served vm) throws Exception {
    while (!vm.jcmd("Compiler.codelist").matches("(?s).* 2 0 DiagnosticCommands.Program.spin.*")) Thread.yield();
    Inspector.find(vm.jcmd("Compiler.codecache"), "nmethods=[1-9]");
    Check.contains(vm.jcmd("Compiler.queue"), "Quick compile queue");
    vm.jcmd("Compiler.perfmap perf.map");
    Inspector.find(Files.readString(Path.of("perf.map")), "0x\\w+ 0x\\w+ DiagnosticCommands.Program.spin");
    // Some systems let only a process's ancestors read it.
    Inspector.find(Inspector.inspect("--pid", vm.pid(), "stack", "spinner"),
        "cannot inspect|\n  at DiagnosticCommands.Program.spin\\(\\)V  line \\d+ .* compiled\n  at [^\n]*\n  at java.lang.Thread.run");
  }

  static void servesJmx(Served vm) throws Exception {
    Check.contains(vm.jcmd("ManagementAgent.status"), "Agent: disabled");
    vm.refuses("ManagementAgent.start jmxremote.ssl.enabled.protocols=a,b", "config.file");
    int port;
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      port = probe.getLocalPort();
    }
    // The server for remote clients can be kept to the loopback address. The JDK's local one listens on every address.
    vm.jcmd("ManagementAgent.start jmxremote.host=127.0.0.1 jmxremote.port=" + port
        + " jmxremote.ssl=false jmxremote.authenticate=false");
    JMXServiceURL address = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi");
    try (JMXConnector connector = JMXConnectorFactory.connect(address)) {
      Check.equal(vm.process.pid(), connector.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "Pid"));
    }
    vm.jcmd("ManagementAgent.stop");
    Check.contains(vm.jcmd("ManagementAgent.status"), "Agent: disabled");
  }

  static void quit(Served vm) throws Exception {
    Launch.of(new ProcessBuilder("sh", "-c", "kill -QUIT " + vm.pid())).prints("");
    while (!vm.process.inputReader().readLine().startsWith("Full thread dump")) {}
  }

  /** A tool that was killed leaves its file behind. This opens the socket too. */
  static void dumpsDespiteStaleFile(Served vm) throws Exception {
    Path file = Files.createFile(Path.of(".attach_pid" + vm.pid()));
    Files.setLastModifiedTime(file, FileTime.fromMillis(System.currentTimeMillis() - 60_000));
    quit(vm);
    Check.that(Files.exists(vm.socket()), "a tool may have reused the file, so the socket is open");
    Files.setLastModifiedTime(file, FileTime.fromMillis(System.currentTimeMillis()));
    quit(vm);
  }

  public static void main(String[] args) throws Exception {
    try (Served vm = new Served(Program.class, "-Xmx64m", "-Dshop=corner", "-XX:+DisableExplicitGC",
        "-Djava.rmi.server.hostname=127.0.0.1")) {
      dumpsDespiteStaleFile(vm);
      parses(vm);
      describes(vm);
      changesFlagsAndLog(vm);
      showsCompiledCode(vm);
      writesFiles(vm);
      profilesAndTraces(vm);
      servesJmx(vm);
    }
  }
}
