// modes: default
// unsanitized: the heap has fewer addresses there
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import jdk.jfr.Recording;

/** Whatever tells of the layout of objects follows the alignment that the heap has chosen. */
public class Alignments {
  public static class Job {
    static Object kept;
    static String label = "the label";

    static long sizeOfPlainObject() {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      threads.getCurrentThreadAllocatedBytes();
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 10_000; i++) kept = new Object();
      return (threads.getCurrentThreadAllocatedBytes() - before) / 10_000;
    }

    public static void main(String[] args) throws Exception {
      switch (args[0]) {
        case "flag" -> {
          VMOption option = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption("ObjectAlignmentInBytes");
          System.out.print(option.getValue() + " " + option.getOrigin() + " " + sizeOfPlainObject());
        }
        case "record" -> {
          Recording recording = new Recording();
          recording.enable("jdk.GCHeapConfiguration");
          recording.start();
          recording.stop();
          System.out.print(Recorded.by(recording).named("jdk.GCHeapConfiguration").get(0).getLong("objectAlignment"));
        }
        case "hash" -> {
          // The second object is hashed and then moved, so it has grown.
          kept = new Job[] {new Job(), new Job()};
          ((Job[]) kept)[1].hashCode();
          System.gc();
        }
        default -> throw new AssertionError(args[0]);
      }
    }
  }

  static void flags() throws Exception {
    Launch.job(Job.class, "flag", "-Xmx40g").prints("16 ERGONOMIC 16");
    Launch.job(Job.class, "flag", "-Xmx64m", "-XX:ObjectAlignmentInBytes=32").prints("32 VM_CREATION 32");
    Inspector.find(Launch.vm("-XX:+PrintFlagsFinal", "-version").out(), "intx ObjectAlignmentInBytes += 8 ");
    Launch.job(Job.class, "record", "-Xmx100g").prints("32");
  }

  static void core() throws Exception {
    Launch.job(Job.class, "hash", "-Xmx100g", "-Xdump:system:events=vmstop,file=wide.core").fails(0, "wide.core");
    Inspector.find(Inspector.inspect("wide.core", "gccheck"), "^objects \\d{4,}  bad-references 0\n$");
    Check.contains(Inspector.inspect("wide.core", "histogram", "Alignments$Job"), "instances 2  bytes 96 ");
    String mirror = Inspector.find(Inspector.inspect("wide.core", "classforname", "Alignments$Job"), "mirror (0x\\w+)");
    Check.contains(Inspector.inspect("wide.core", "object", mirror), "\"the label\"");
    Files.delete(Path.of("wide.core"));
  }

  static void snapshots() throws Exception {
    Map<String, String> cache = Map.of("XDG_CACHE_HOME", Path.of("cache").toAbsolutePath().toString());
    Launch.vm(cache, "-Xshare:on", "-Xmx40g", "-version").prints("");
    Path made;
    try (var files = Files.list(Path.of("cache/vitrine"))) {
      made = files.filter(file -> file.toString().endsWith("-16.snapshot")).findFirst().orElseThrow();
    }
    // A file that was made for another alignment is replaced, and never used.
    Path misnamed = Files.move(made, Path.of(made.toString().replace("-16.snapshot", "-32.snapshot")));
    Object before = Files.getAttribute(misnamed, "unix:ino");
    Launch.vm(cache, "-Xshare:on", "-Xmx100g", "-version").prints("");
    Check.that(!Files.getAttribute(misnamed, "unix:ino").equals(before), "the snapshot is made again");
  }

  public static void main(String[] args) throws Exception {
    flags();
    core();
    snapshots();
  }
}
