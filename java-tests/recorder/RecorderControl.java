// The recorder's options and commands, an agent beside it, and a disk that refuses.
// modes: default
// other-jdks: slow
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.management.ObjectName;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.Recording;

public class RecorderControl {
  @Name("Tick")
  static class Tick extends Event {
    String text;

    static void write(String text) {
      Tick tick = new Tick();
      tick.text = text;
      tick.commit();
    }
  }

  /** A debugger or an agent gives the class its original file, which lacks all that the recorder has added. */
  static class Redefining {
    static void redefineFromOriginal(Class<?> type) throws Exception {
      try (InputStream file = ClassLoader.getSystemResourceAsStream(type.getName().replace('.', '/') + ".class")) {
        Instrumented.instrumentation.redefineClasses(new ClassDefinition(type, file.readAllBytes()));
      }
    }

    public static void main(String[] args) throws Exception {
      Tick.write("before");
      redefineFromOriginal(Tick.class);
      redefineFromOriginal(Error.class);
      Tick.write("after");
      new Error("still recorded");
    }
  }

  /** Runs where no file may grow beyond 1 MB. */
  static class Overflowing {
    public static void main(String[] args) throws Exception {
      Recording recording = new Recording();
      recording.enable("jdk.DataLoss");
      recording.start();
      for (int i = 0; i < 1000; i++) Tick.write("x".repeat(2000));
      FlightRecorder.getFlightRecorder().takeSnapshot().close();
      try (Recording later = new Recording()) {
        later.start();
        Tick.write("later");
        Recorded.by(later).with("Tick", "text", "later");
      }
    }
  }

  /** Runs with a trace of the method for which the VM has its own code, until the callers have been compiled. */
  static class Traced {
    public static void main(String[] args) throws Exception {
      Recording recording = new Recording();
      recording.start();
      for (int i = 0; i < 6000; i++) Tick.write("long enough for the pool " + i / 3);
      Recorded.by(recording).with("Tick", "text", "long enough for the pool 1999");
    }
  }

  static String command(String name, String... arguments) throws Exception {
    return (String) ManagementFactory.getPlatformMBeanServer().invoke(
        new ObjectName("com.sun.management:type=DiagnosticCommand"), name, new Object[] {arguments},
        new String[] {String[].class.getName()});
  }

  static void commands() throws Exception {
    command("vmLog", "output='file=recorder.log' what='jfr=info'");
    Check.contains(command("jfrConfigure", "stackdepth=99"), "Stack depth: 99");
    Check.contains(command("jfrStart", "name=mine", "settings=profile"), "Started recording 1");
    Check.contains(Files.readString(Path.of("recorder.log")), "[info][jfr] Flight Recorder initialized");
    Check.contains(command("jfrCheck"), "name=mine");
    Tick.write("commanded");
    Check.contains(command("jfrDump", "name=mine", "filename=absent/dump.jfr"), "absent/dump.jfr");
    Check.contains(command("jfrStop", "name=other"), "\"other\"");
    Check.contains(command("jfrStop", "name=mine", "filename=stopped.jfr"), "Stopped");
    Recorded.in("stopped.jfr").with("Tick", "text", "commanded");
    Check.contains(command("help", "JFR.start"), "dumponexit");
  }

  static void dumpOnExitBesideAnAgent() throws Exception {
    Instrumented.run(Redefining.class, "-XX:StartFlightRecording:filename=exit.jfr,disk=false", "-Xlog:jfr+startup=off");
    Recorded recorded = Recorded.in("exit.jfr");
    Check.equal(List.of("before", "after"), recorded.named("Tick").stream().map(tick -> tick.getString("text")).toList());
    recorded.with("jdk.JavaErrorThrow", "message", "still recorded");
  }

  static void refusals() throws Exception {
    ProcessBuilder limited = Launch.builder("-cp", Launch.CLASSES, Overflowing.class.getName());
    limited.command().addAll(0, List.of("prlimit", "--fsize=" + (1 << 20)));
    Launch.of(limited).fails(0, "File too large. Events are lost");
    Launch.vm("-XX:FlightRecorderOptions=stackdepth=0", "-version").fails(1, "stackdepth needs a whole number from 1 to 2048");
    Launch.vm("-XX:FlightRecorderOptions=colour=red", "-version").fails(1, "no option 'colour'");
    Launch.vm("-XX:-FlightRecorder", "-XX:StartFlightRecording", "-version").fails(1, "is disabled");
    Launch.vm("--limit-modules=java.base", "-XX:StartFlightRecording", "-Xlog:jfr+startup=off", "-version").prints("");
    Launch.vm("-XX:StartFlightRecording=filename=absent/x.jfr", "-version").fails(1, "absent/x.jfr");
  }

  public static void main(String[] args) throws Exception {
    commands();
    dumpOnExitBesideAnAgent();
    Launch.vm("-Xtrace:methods=jdk.jfr.internal.StringPool.addString,ring", "-Xjit:sync", "-cp", Launch.CLASSES,
        Traced.class.getName()).prints("");
    refusals();
  }
}
