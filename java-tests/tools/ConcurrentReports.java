// modes: default
import com.sun.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;

/** What each listener says of concurrent collections, whose pauses are made by a thread that is not Java's. */
public class ConcurrentReports {
  static final String THREAD = "GC concurrent";

  public static class Program {
    static Object[] kept = new Object[2000];

    // Each call waits for a new marking to end, so all the collections but the last are over.
    static void collectThrice() {
      for (int i = 0; i < 3; i++) System.gc();
    }

    static void checkRecording(Recorded recorded) {
      RecordedEvent collection = recorded.with("jdk.GarbageCollection", "cause", "System.gc()");
      Check.equal("concurrent", collection.getString("name"));
      int id = collection.getInt("gcId");
      Check.equal(1L, recorded.named("jdk.GarbageCollection").stream().filter(each -> each.getInt("gcId") == id).count());
      List<Duration> pauses = recorded.named("jdk.GCPhasePause").stream()
          .filter(each -> each.getInt("gcId") == id).map(RecordedEvent::getDuration).toList();
      Check.that(pauses.size() >= 2, "it starts and ends with a pause");
      Check.equal(pauses.stream().reduce(Duration::plus).get(), collection.getDuration("sumOfPauses"));
      Check.equal(pauses.stream().max(Duration::compareTo).get(), collection.getDuration("longestPause"));
      Check.equal(THREAD, recorded.with("jdk.GCPhaseConcurrent", "name", "Concurrent Sweep").getThread().getOSName());
    }

    public static void main(String[] args) throws Exception {
      for (int i = 0; i < kept.length; i++) kept[i] = new byte[500];
      GarbageCollectorMXBean global = ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class).get(1);
      HeapAgent.enable(HeapAgent.COLLECTION_FINISH, true);
      Recording recording = new Recording();
      for (String type : List.of("GarbageCollection", "GCPhasePause", "GCPhaseConcurrent")) recording.enable("jdk." + type);
      recording.start();
      collectThrice();
      recording.stop();
      Check.that(HeapAgent.count(HeapAgent.COLLECTION_FINISH) >= 4, "an agent hears of each pause");
      Check.that(global.getLastGcInfo().getId() >= 3, "the bean counts the cycle that ends each marking");
      checkRecording(Recorded.by(recording));
      Served.main(args);
    }
  }

  static void checkLog(String log) {
    String number = Inspector.find(log, "(GC\\(\\d+\\)) Concurrent Mark Cycle\n");
    String sizes = " \\(Concurrent GC\\) \\d+M->\\d+M\\([1-9]\\d*M\\) [\\d.]+ms\n";
    for (String line : List.of("Concurrent Sweep\n", "Pause Remark" + sizes, "Pause Cleanup" + sizes, "Concurrent Mark Cycle [\\d.]+ms\n")) {
      Inspector.find(log, Pattern.quote(number) + " " + line);
    }
    Check.that(!log.contains(number + " Pause Young (Allocation Failure)"), "the program's scavenge has a number of its own");
  }

  public static void main(String[] args) throws Exception {
    try (Served vm = new Served(Program.class, "-Xmx64m", "-Xgc:stressConcurrent", "-XX:+ExplicitGCInvokesConcurrent",
             "-Xlog:gc*:file=gc.log", "-Xverbosegclog:gc.xml", "-Xtrace:events=gc,chrome=trace.json", "-XX:+StartAttachListener",
             "-Djava.library.path=" + System.getProperty("java.library.path"))) {
      String counters;
      do {
        counters = Launch.vm("-m", "jdk.jcmd/sun.tools.jcmd.JCmd", vm.pid(), "PerfCounter.print").out();
      } while (counters.contains("sun.gc.collector.2.invocations=0"));  // until they are next sampled
      Inspector.find(counters, "sun.gc.collector.2.time=[1-9]");
      Check.contains(counters, "sun.gc.collector.1.invocations=0\n");
      Check.contains(vm.jcmd("Thread.print"), "\"main\"");
    }
    checkLog(Files.readString(Path.of("gc.log")));
    Check.contains(Files.readString(Path.of("trace.json")), "Concurrent collections");
    String summary = Launch.of(new ProcessBuilder(Launch.BUILD + "/tools/vm-gclog", "gc.xml")).out();
    for (String row : List.of("concurrent pauses +[1-9]", "concurrent collection +[1-9]", "concurrent sweep +[1-9]", "global pauses +0 ")) {
      Inspector.find(summary, row);
    }
  }
}
