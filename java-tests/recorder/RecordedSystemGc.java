// options: -XX:+ExplicitGCInvokesConcurrent -Xgc:stressConcurrent
// modes: default
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** A System.gc() that stops no other thread is recorded too, for its caller. */
public class RecordedSystemGc {
  public static void main(String[] args) throws Exception {
    Path file = Path.of("recording.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.SystemGC");
      recording.start();
      System.gc();
      recording.stop();
      recording.dump(file);
    }
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);
    Check.equal(1, events.size());
    Check.equal(true, events.get(0).getBoolean("invokedConcurrent"));
    Check.equal("main", events.get(0).getThread().getJavaName());
  }
}
