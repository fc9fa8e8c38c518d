// modes: default
// timeout: 300
// unsanitized: a core from the kernel or gdb would have the whole shadow in it
// other-jdks: slow
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Cores from each source, whole, gzipped and cut off; and vm-ddr's command line. */
public class Cores {
  static final String FRAMES = "faultIf.* native\n.*maybeFault.*\n.*inner\\(I\\)I  line \\d+ ";

  static ProcessBuilder crashUnder(List<String> prefix, String... options) {
    ProcessBuilder builder = Launch.builder(options);
    builder.command().addAll(0, prefix);
    builder.command().addAll(List.of("-Xmx8m", "-Xint", "-Djava.library.path=" + System.getProperty("java.library.path"), "-cp", Launch.CLASSES, "Dumps$Crash"));
    return builder;
  }

  static void explainsTheCrash(String core) throws Exception {
    Inspector.find(Inspector.inspect(core, "stack", "main"), FRAMES);
    Inspector.find(Inspector.inspect(core, "gccheck"), "^objects \\d{4,}  bad-references 0\n$");
  }

  static void fromTheKernel() throws Exception {
    String pattern = Files.readAllLines(Path.of("/proc/sys/kernel/core_pattern")).get(0);
    if (pattern.contains("/") || Launch.of(new ProcessBuilder("sh", "-c", "ulimit -c unlimited")).status() != 0) {
      System.err.println("not tried: this system does not leave cores in a process's own folder");
      return;
    }
    Path folder = Files.createDirectory(Path.of("kernel"));
    Launch.of(crashUnder(List.of("sh", "-c", "cd kernel && ulimit -c unlimited && exec \"$@\"", "sh"), "-Xdump:none")).fails(128 + 11, "SIGSEGV");
    Path core = Files.list(folder).findFirst().orElseThrow();
    explainsTheCrash(core.toString());
    Files.delete(core);
  }

  static void fromGdb() throws Exception {
    Launch run = Launch.of(crashUnder(List.of("gdb", "-nx", "-batch", "--readnever", "-ex", "run", "-ex", "gcore gdb.core", "--args")));
    if (run.err().contains("ptrace: Operation not permitted")) {
      System.err.println("not tried: this system does not allow debuggers");
      return;
    }
    explainsTheCrash("gdb.core");
    Files.delete(Path.of("gdb.core"));
  }

  static void fromTheVm() throws Exception {
    Launch.of(crashUnder(List.of(), "-Xdump:system:events=gpf,file=own core")).fails(128 + 11, "is in own core");
    explainsTheCrash("own core");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(Path.of("core.gz")))) {
      Files.copy(Path.of("own core"), out);
    }
    explainsTheCrash("core.gz");
  }

  static void prompt(String core) throws Exception {
    String type = Inspector.find(Inspector.inspect(core, "classforname", "java/lang/String"), "address (0x\\w+)");
    String methods = Inspector.find(Inspector.inspect(core, "vm::Class", type), "field methods .* value (!std::span<vm::Method, .*)");
    Files.writeString(Path.of("typed"), "help\r\n\nnonsense\n  buildflags VM_ASSERTIONS \n" + methods + "\nquit\nthreads\n");
    Launch run = Launch.of(Inspector.builder("inspect", core).redirectInput(Path.of("typed").toFile()));
    for (String part : List.of("rootpathfind ADDRESS", "flag VM_ASSERTIONS  value", "field _M_ptr")) Check.contains(run.out(), part);
    Check.contains(run.err(), "no command or structure 'nonsense'");
    Check.that(run.status() == 0 && !run.out().contains("thread main"), "it ends at quit: " + run);
    Inspector.find(Inspector.inspect("--json", core, "threads"), "^\\[\n  \\{\"depth\": 0, \"thread\": \"main\", .*\"tid\": \\d+, (?s).*\\}\n\\]\n$");
  }

  // The heap comes after the VM's own data in the file, and the threads' stacks after that.
  static void cutOff(String core) throws Exception {
    Files.writeString(Path.of("typed"), "threads\nmonitors\ndeadlock\nhistogram\ngccheck\ncardtable\nnativememinfo\nwhatis 100000010\nstackslots\n");
    boolean wentOn = false;
    try (RandomAccessFile file = new RandomAccessFile(core, "rw")) {
      for (Launch run = null; run == null || run.status() == 0; ) {
        file.setLength(wentOn ? file.length() * 4 / 5 : file.length() - (128 << 10));
        run = Launch.of(Inspector.builder("inspect", core).redirectInput(Path.of("typed").toFile()));
        if (run.status() != 0) run.fails(1, "cannot inspect");
        wentOn |= run.out().matches("(?s).*thread main  address 0x\\w+\nerror corrupt data at 0x.*thread Finalizer.*");
      }
    }
    Check.that(wentOn, "a walk went on past what was cut off");
  }

  static void blobTools() throws Exception {
    Launch.vm("-Xddr:emit=vm.ddr").prints("");
    Path build = Path.of(System.getProperty("test.vm")).resolveSibling("..");
    Launch.of(Inspector.builder("diff", "vm.ddr", build + "/ddr/vm.ddr")).prints("");
    Launch.of(Inspector.builder("diff", build + "/ddr/test/sample.ddr", "vm.ddr")).fails(1, "Type: vm__Thread\n  type is missing\n");
    Launch.of(Inspector.builder("diff", "vm.ddr", "typed")).fails(2, "typed is not a DDR blob");
    Check.contains(Launch.of(Inspector.builder("superset", "vm.ddr")).out(), "\nS|vm$Thread|vm$ThreadPointer|gc$Mutator\n");
  }

  public static void main(String[] args) throws Exception {
    fromTheKernel();
    fromGdb();
    fromTheVm();
    prompt("own core");
    cutOff("own core");
    blobTools();
  }
}
