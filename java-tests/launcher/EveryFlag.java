// modes: default
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Each flag of this JDK's own `java` is honoured, fixed or ignored, and none that prints or acts is ignored. */
public class EveryFlag {
  record Row(String type, String value, String kind, String origin) {}

  static final Pattern ROW = Pattern.compile("(?m)^ *(\\S+) (\\S+) += (\\S*) +\\{(.*?)} \\{(.*?)}$");
  static final Pattern VISIBLE = Pattern.compile("(Print|Log|Show|On|Exit|Crash|HeapDump|Trace|DTrace|.*RAM)[A-Z].*");
  /** These only shape a report that is refused, or that `java` gives by default and this VM does not. */
  static final Set<String> HARMLESS = Set.of("LogEvents", "LogEventsBufferEntries", "LogTouchedMethods", "OnStackReplacePercentage",
      "PrintAssemblyOptions", "PrintBootstrap", "PrintHeapAtSIGBREAK", "ShowRegistersOnAssert");

  static Map<String, Row> tableOf(Launch launch) {
    Check.that(launch.status() == 0, launch.err());
    Map<String, Row> rows = new TreeMap<>();
    for (Matcher row = ROW.matcher(launch.out()); row.find(); ) {
      rows.put(row.group(2), new Row(row.group(1), row.group(3), row.group(4), row.group(5)));
    }
    return rows;
  }

  static void everyFlagHasAClass() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Map<String, Row> theirs = tableOf(Launch.of(new ProcessBuilder(java, "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+UnlockExperimentalVMOptions", "-XX:+PrintFlagsFinal", "-version")));
    Check.that(theirs.size() > 800, "the table is read: " + theirs.size());
    theirs.remove("StartFlightRecording");  // which starts a recording, whatever its value

    List<String> options = new ArrayList<>();
    theirs.forEach((name, row) -> options.add(row.type.equals("bool")
        ? "-XX:" + (row.value.equals("true") ? "+" : "-") + name : "-XX:" + name + "=" + row.value));
    options.add("-version");
    Map<String, Row> ours = tableOf(Launch.vm(options.toArray(String[]::new)));
    for (String name : theirs.keySet()) {
      Check.that(ours.containsKey(name), name + " is listed");
      boolean isVisible = VISIBLE.matcher(name).matches() && !HARMLESS.contains(name);
      Check.that(!isVisible || !ours.get(name).kind.equals("ignored"), name + " is not ignored");
    }
  }

  static void theTableTellsTheTruth() throws Exception {
    Map<String, Row> rows = tableOf(Launch.vm(Map.of("JAVA_TOOL_OPTIONS", "-Xss2m"), "-Xms64m", "-XX:MaxRAM=1g",
        "-XX:+UseG1GC", "-XX:GCPauseIntervalMillis=0x10", "-Xdisableexplicitgc", "-XX:+PrintFlagsFinal", "-version"));
    Check.equal(new Row("size_t", "268435456", "product", "ergonomic"), rows.get("MaxHeapSize"));
    Check.equal(new Row("size_t", "67108864", "product", "command line"), rows.get("MinHeapSize"));
    Check.equal(new Row("intx", "2048", "product", "environment"), rows.get("ThreadStackSize"));
    Check.equal(new Row("bool", "true", "product", "command line"), rows.get("DisableExplicitGC"));
    Check.equal(new Row("bool", "false", "fixed", "ergonomic"), rows.get("UseG1GC"));
    Check.equal(new Row("intx", "16", "ignored", "command line"), rows.get("GCPauseIntervalMillis"));
  }

  static String messageOfNullAccess() {
    return Check.thrown(NullPointerException.class, () -> ((int[]) null)[0]++).getMessage();
  }

  static void toolsChangeOnlyManageableFlags() {
    HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    Check.contains(messageOfNullAccess(), "int array");
    bean.setVMOption("ShowCodeDetailsInExceptionMessages", "FALSE");
    Check.equal(null, messageOfNullAccess());
    Check.equal(VMOption.Origin.MANAGEMENT, bean.getVMOption("ShowCodeDetailsInExceptionMessages").getOrigin());
    Check.that(bean.getDiagnosticOptions().stream().allMatch(VMOption::isWriteable), "those listed are writeable");
    Check.thrown(IllegalArgumentException.class, () -> bean.setVMOption("HeapDumpGzipLevel", "10"));
    Check.equal(VMOption.Origin.DEFAULT, bean.getVMOption("HeapDumpGzipLevel").getOrigin());
    Check.thrown(IllegalArgumentException.class, () -> bean.setVMOption("MaxHeapSize", "1g"));
    Check.thrown(IllegalArgumentException.class, () -> bean.getVMOption("Nonsense"));
  }

  public static void main(String[] args) throws Exception {
    everyFlagHasAClass();
    theTableTellsTheTruth();
    toolsChangeOnlyManageableFlags();
    Check.equal(Check.RELEASE, Runtime.Version.parse(System.getProperty("java.vm.version")).feature());
  }
}
