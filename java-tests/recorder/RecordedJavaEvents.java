// Events that Java code writes: their fields, and their constants across chunks, unloading and a full memory.
// options: -XX:FlightRecorderOptions=memorysize=1m,maxchunksize=1m,stackdepth=8
// modes: default
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.Registered;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingStream;

public class RecordedJavaEvents {
  @Name("Note")
  static class Note extends Event {
    int number;
    String text;
    Class<?> type;
    Thread owner;

    static void write(int number, String text) {
      Note note = new Note();
      note.number = number;
      note.text = text;
      note.type = int[].class;
      note.owner = Thread.currentThread();
      note.commit();
    }
  }

  @Registered(false)
  abstract static class Silent extends Event {}

  static class Unregistered extends Silent {}

  @Name("Guest")
  public static class Guest extends Event implements Runnable {
    Class<?> type = getClass();

    @Override
    public void run() {
      commit();
    }
  }

  static byte[] guestFile() throws Exception {
    try (InputStream file = Guest.class.getResourceAsStream("RecordedJavaEvents$Guest.class")) {
      return file.readAllBytes();
    }
  }

  static WeakReference<?> runGuestInOwnLoader() throws Exception {
    byte[] file = guestFile();
    Class<?> type = new ClassLoader("guests", null) {
      final Class<?> defined = defineClass(null, file, 0, file.length);
    }.defined;
    ((Runnable) type.getConstructor().newInstance()).run();
    return new WeakReference<>(type);
  }

  static void writeAtDepth(int depth) {
    if (depth > 0) writeAtDepth(depth - 1);
    else Note.write(4, "deep");
  }

  static void fieldsAndClasses() throws Exception {
    Note.write(0, "loaded before the recording, so instrumented by retransformation");
    Recording recording = new Recording();
    recording.enable("jdk.ClassUnload");
    recording.start();
    String pooled = "long enough for the pool: \u00e9 \0 \ud83d\ude00";
    String huge = "x".repeat(300_000);
    Note.write(1, pooled);
    Note.write(2, huge);
    Note.write(3, null);
    writeAtDepth(20);
    new Unregistered().commit();
    WeakReference<?> guest = runGuestInOwnLoader();
    System.gc();
    Check.equal(null, guest.get());
    Class<?> hidden = MethodHandles.lookup().defineHiddenClass(guestFile(), true).lookupClass();
    ((Runnable) hidden.getConstructor().newInstance()).run();
    Recorded recorded = Recorded.by(recording);

    Check.equal(4, recorded.named("Note").size());
    RecordedEvent first = recorded.with("Note", "number", 1);
    Check.equal(pooled, first.getString("text"));
    Check.equal("[I", first.getClass("type").getName());
    Check.equal("main", first.getThread("owner").getThreadGroup().getName());
    Check.equal(List.of("write", "fieldsAndClasses", "main"), Recorded.methodsOf(first));
    Check.equal(huge, recorded.with("Note", "number", 2).getString("text"));
    Check.equal(null, recorded.with("Note", "number", 3).getString("text"));
    RecordedEvent deep = recorded.with("Note", "number", 4);
    Check.that(deep.getStackTrace().isTruncated() && !first.getStackTrace().isTruncated(), "only one trace is cut");
    Check.equal(8, Recorded.methodsOf(deep).size());
    Check.equal(List.of(), recorded.named("RecordedJavaEvents$Unregistered"));
    Check.equal("run", Recorded.methodsOf(recorded.with("Guest", "type.classLoader.name", "guests")).get(0));
    recorded.with("Guest", "type.hidden", true);
    recorded.with("jdk.ClassUnload", "definingClassLoader.name", "guests");
  }

  static String textOf(int number) {
    return "a string of its own for number " + number / 2;
  }

  static void checkWhole(RecordedEvent note) {
    Check.equal(textOf(note.getInt("number")), note.getString("text"));
    Check.equal("write", note.getStackTrace().getFrames().get(0).getMethod().getName());
    Check.equal(note.getThread().getJavaName(), note.getThread("owner").getJavaName());
  }

  static void chunksEndWhileThreadsWrite() throws Exception {
    int count = 15_000;
    Recording recording = new Recording();
    recording.start();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      threads.add(new Thread(() -> {
        for (int number = 0; number < count; number++) Note.write(number, textOf(number));
      }));
      threads.get(i).start();
    }
    for (Thread thread : threads) {
      FlightRecorder.getFlightRecorder().takeSnapshot().close();  // ends a chunk
      thread.join();
    }
    List<RecordedEvent> notes = Recorded.by(recording).named("Note");
    Check.equal(3 * count, notes.size());
    notes.forEach(RecordedJavaEvents::checkWhole);
  }

  /** No thread fills its buffer, but together they fill the memory, and the VM's own events would then be lost. */
  static void shortThreadsWaitForTheDisk() throws Exception {
    Recording recording = new Recording();
    recording.enable("jdk.ThreadEnd");
    recording.start();
    for (int i = 0; i < 40; i++) {
      String start = i + "x".repeat(110);
      Thread thread = new Thread(() -> {
        for (int number = 0; number < 200; number++) Note.write(number, start + number);
      }, "short");
      thread.start();
      thread.join();
    }
    List<RecordedEvent> ends = Recorded.by(recording).named("jdk.ThreadEnd");
    Check.equal(40L, ends.stream().filter(end -> "short".equals(end.getString("thread.javaName"))).count());
  }

  static void memoryKeepsTheNewest() throws Exception {
    int count = 40_000;
    Recording recording = new Recording();
    recording.setToDisk(false);
    recording.start();
    for (int number = 0; number < count; number++) Note.write(number, textOf(number));
    List<RecordedEvent> notes = Recorded.by(recording).named("Note");
    Check.that(notes.size() > 1000 && Files.size(Path.of("recorded.jfr")) < 1 << 20, "it keeps " + notes.size());
    for (int i = 0; i < notes.size(); i++) Check.equal(count - notes.size() + i, notes.get(i).getInt("number"));
    notes.forEach(RecordedJavaEvents::checkWhole);
  }

  static void streaming() throws Exception {
    BlockingQueue<RecordedEvent> notes = new ArrayBlockingQueue<>(2);
    try (RecordingStream stream = new RecordingStream()) {
      stream.setReuse(false);
      stream.onEvent("Note", notes::add);
      stream.startAsync();
      Note.write(7, textOf(7));
      checkWhole(notes.take());
    }
  }

  public static void main(String[] args) throws Exception {
    fieldsAndClasses();
    chunksEndWhileThreadsWrite();
    shortThreadsWaitForTheDisk();
    memoryKeepsTheNewest();
    streaming();
  }
}
