// modes: default
// other-jdks: slow
// unsanitized: a core would have the whole shadow in it
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Cores that are taken in the middle of a concurrent collection. */
public class ConcurrentCores {
  public static class Program {
    record Link(Link next, byte[] load) {}

    static Link chain;

    public static void main(String[] args) throws Exception {
      for (int i = 0; i < 20_000; i++) chain = new Link(chain, new byte[100]);
      System.gc();
      Served.main(args);
    }
  }

  static String ask(String... command) throws Exception {
    return Inspector.inspect("core", String.join(" ", command));
  }

  static String chain() throws Exception {
    String mirror = Inspector.find(ask("classforname", Program.class.getName()), "mirror (0x\\w+)");
    return Inspector.find(ask("object", mirror), "field chain .* value (0x\\w+)");
  }

  static void checkMarking(String state) throws Exception {
    long marked = Long.parseLong(Inspector.find(state, " marked-bytes (\\d+)"));
    long unmarked = Long.parseLong(Inspector.find(state, "unmarked-bytes (\\d+)"));
    Check.that(marked + unmarked > 20_000 * 100, "all of tenure is counted: " + state);
    Inspector.find(ask("object", chain()), "^object .*  marked (true|false)\n");
  }

  static void checkEvacuating(String state) throws Exception {
    Inspector.find(state, "\n +region 0x\\w+0000  end 0x\\w+  live-bytes [1-9]\\d*  state (Candidate|Evacuated|Staying)\n");
    Check.that(!ask("object", chain()).contains("marked"), "the marks mean nothing now");
  }

  public static void main(String[] args) throws Exception {
    Set<String> unseen = new HashSet<>(List.of("Marking", "Evacuating"));
    try (Served vm = new Served(Program.class, "-Xmx32m", "-Xgc:stressConcurrent", "-XX:+StartAttachListener")) {
      // The collector is in each of these phases for much of the time.
      while (!unseen.isEmpty()) {
        Files.deleteIfExists(Path.of("core"));
        vm.jcmd("Dump.system core");
        String state = ask("concurrent");
        String phase = Inspector.find(state, "^phase (\\w+)");
        if (!unseen.remove(phase)) continue;
        Inspector.find(ask("gccheck"), "^objects \\d{5,}  bad-references 0\n$");
        Check.contains(ask("histogram", "*Link"), "instances 20000 ");
        if (phase.equals("Marking")) checkMarking(state);
        else checkEvacuating(state);
      }
    }
  }
}
