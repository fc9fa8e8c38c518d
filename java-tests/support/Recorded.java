import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** The events of a flight recording. */
public record Recorded(List<RecordedEvent> events) {
  public static Recorded in(String file) throws IOException {
    return new Recorded(RecordingFile.readAllEvents(Path.of(file)));
  }

  /** Dumps the recording, which may still be running, and closes it. */
  public static Recorded by(Recording recording) throws IOException {
    try (recording) {
      recording.dump(Path.of("recorded.jfr"));
    }
    return in("recorded.jfr");
  }

  public List<RecordedEvent> named(String type) {
    return events.stream().filter(event -> event.getEventType().getName().equals(type)).toList();
  }

  /** The first event of the type whose field, which may be a path with dots, has this value. */
  public RecordedEvent with(String type, String field, Object value) {
    for (RecordedEvent event : named(type)) {
      if (value.equals(event.getValue(field))) return event;
    }
    throw new AssertionError("no " + type + " has " + field + " = " + value + ": " + named(type));
  }

  public static List<String> methodsOf(RecordedEvent event) {
    return event.getStackTrace().getFrames().stream().map(frame -> frame.getMethod().getName()).toList();
  }
}
