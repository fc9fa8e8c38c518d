// modes: default
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** -Xtrace, with each of its outputs. */
public class Traces {
  static final String AWKWARD = "a \"b\"\\\n\u00e9";

  public static class Subject {
    static int step(int round, boolean isLast) { return isLast ? -round : round; }

    static void traced() { alsoTraced(); }

    static void alsoTraced() {}

    public static void main(String[] args) throws Exception {
      int sum = 0;
      for (int i = 0; i <= 20_000; i++) sum += step(i, i == 20_000);
      Thread other = new Thread(Subject::traced, AWKWARD);
      other.start();
      other.join();
      System.gc();
      System.out.println("done");
    }
  }

  static String run(String... options) throws Exception {
    ProcessBuilder builder = Launch.builder(options);
    builder.command().addAll(List.of("-cp", Launch.CLASSES, Subject.class.getName()));
    return Launch.of(builder).prints("done\n").err();
  }

  static void printed() throws Exception {
    String byDefault = run("-Xtrace", "-Xshare:on");
    Check.contains(byDefault, "\"main\" PauseStarted cause=Requested reason=\"");
    Check.contains(byDefault, "CycleEnded kind=Global occupancy.nurseryUsed=");
    Check.contains(byDefault, " VmExiting status=0\n");  // the compiler's thread may still fire an event after this one

    Check.equal("", run("-Xtrace:methods=Traces$Subject.*raced+java/lang/Runtime.gc,print=calls.txt"));
    String thread = "\"a ~0022b~0022~005c~000a~00e9\" ".replace("~", "\\" + "u");
    Check.equal(List.of(
        thread + "MethodEntered method=Traces$Subject.traced()V",
        thread + "MethodEntered method=Traces$Subject.alsoTraced()V",
        thread + "MethodExited method=Traces$Subject.alsoTraced()V isByException=false",
        thread + "MethodExited method=Traces$Subject.traced()V isByException=false",
        "\"main\" MethodEntered method=java.lang.Runtime.gc()V",
        "\"main\" MethodExited method=java.lang.Runtime.gc()V isByException=false"),
        Files.readAllLines(Path.of("calls.txt")).stream().map(line -> line.replaceFirst("^\\d+\\.\\d{6} \\d+ ", "")).toList());

    run("-Xtrace:events=*,methods=Traces*,print=100%%.txt");
    String all = Files.readString(Path.of("100%.txt"));
    for (String event : List.of("HeapCreated policy=\"gencon\"", "VmStarted", "VmInitialized", "ThreadEnding",
        "ClassFileRead name=\"java/lang/Object\"", "ClassLinked type=Traces$Subject", "ClassInitialized type=Traces$Subject",
        "NativeBound method=", "MonitorWaitStarted", "ThreadStatusChanged", "CompilationStarted", "MarkEnded")) {
      Check.that(all.contains("\" " + event), event + " is traced");
    }
  }

  static void ring() throws Exception {
    Check.contains(run("-Xtrace:methods=Traces*,ring=2k", "-Xdump:system:events=vmstop,file=ring.core"), "ring.core");
    Launch inspection = Launch.of(new ProcessBuilder(Launch.BUILD + "/tools/vm-ddr", "inspect", "ring.core", "trace"));
    List<String> records = inspection.out().lines().toList();
    Check.that(records.size() > 10 && records.size() < 40, "only the latest are kept: " + inspection);
    for (String record : records) Check.that(record.matches("record.* \\d+\\.\\d{6} \\d+ \".*\" Method.*"), record);
    Check.contains(records.get(0), "Subject.step");
    Check.contains(records.get(records.size() - 4), "MethodExited method=Traces$Subject.alsoTraced");
    Check.contains(records.get(records.size() - 1), "MethodExited method=Traces$Subject.main");
    Files.delete(Path.of("ring.core"));
  }

  static void chrome() throws Exception {
    run("-Xjit:count=5,sync", "-Xtrace:events=gc+jit,methods=*.traced,chrome=trace.json");
    String text = Files.readString(Path.of("trace.json"));
    Check.that(text.startsWith("[\n{") && text.endsWith("}\n]\n"), "it is an array");
    String string = "\"(?:[^\"\\\\\\x00-\\x1f]|\\\\[\"\\\\]|\\\\u[0-9a-f]{4})*+\"";
    String members = "(?:" + string + ":(?:" + string + "|-?\\d+(?:\\.\\d+)?|true|false)(?:,(?=\")|(?=})))*+";
    Pattern slice = Pattern.compile("\"X\",\"dur\":([\\d.]+),\"ts\":([\\d.]+),\"pid\":\\d+,\"tid\":(\\d+)");
    Map<String, Deque<long[]>> outermost = new HashMap<>();
    for (String line : text.substring(2, text.length() - 3).split(",\n")) {
      Check.that(line.matches("\\{" + members + "\"args\":\\{" + members + "}}"), "this is JSON: " + line);
      Matcher found = slice.matcher(line);
      if (!found.find()) continue;
      long start = Long.parseLong(found.group(2).replace(".", ""));
      Deque<long[]> earlier = outermost.computeIfAbsent(found.group(3), thread -> new ArrayDeque<>());
      while (!earlier.isEmpty() && earlier.peek()[1] > start) Check.that(earlier.pop()[0] >= start, "slices nest: " + line);
      earlier.push(new long[] {start, start + Long.parseLong(found.group(1).replace(".", ""))});
    }
    for (String name : List.of("Pause", "Cycle Global", "Mark", "Compilation Traces$Subject.step(IZ)I",
        "FrameDeoptimized Traces$Subject.", "LoopReplaced Traces$Subject.main", "Traces$Subject.traced()V", "a \\" + "u0022b")) {
      Check.contains(text, "\"name\":\"" + name);
    }
  }

  public static void main(String[] args) throws Exception {
    printed();
    ring();
    chrome();
    Launch.vm("-Xtrace:events=PauseEnd", "-version").fails(1, "the nearest is 'PauseEnded'");
    Launch.vm("-Xtrace:chrome", "-version").fails(1, "chrome needs a value");
    Launch.vm("-Xtrace:ring=1g", "-version").fails(1, "from 1k to 256m");
    Launch.vm("-Xtrace:colour", "-version").fails(1, "no sub-option 'colour'");
    Launch.vm("-Xtrace:print=absent/trace", "-version").fails(1, "cannot write absent/trace: No such file");
    Launch.vm("-Xtrace:print=/dev/full", "-version").fails(0, "the trace in /dev/full stops here: No space left");
  }
}
