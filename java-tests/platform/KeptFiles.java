// modes: default
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;

/** No option that writes a file destroys what had its name. port/test/output_file_test.cpp has the rules' corners. */
public class KeptFiles {
  static final String KEPT = "from an earlier run";

  static Launch run(String option) throws Exception {
    return Launch.vm(option, "-cp", Launch.CLASSES, "Hello");
  }

  public static void main(String[] args) throws Exception {
    Path earlier = Files.writeString(Path.of("earlier"), KEPT);
    Path link = Files.createSymbolicLink(Path.of("link"), earlier);
    Launch.of(new ProcessBuilder("mkfifo", "fifo")).prints("");
    for (String name : List.of("earlier", "link", "fifo")) {
      for (String kind : List.of("system", "java", "heap")) run("-Xdump:" + kind + ":events=vmstop,file=" + name).fails(0, "File exists");
    }
    Launch.vm("-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=earlier", "-cp", Launch.CLASSES, "Dumps$Hog").fails(1, "File exists");
    Launch.vm("-Xddr:emit=link").fails(1, "File exists");
    Check.equal(KEPT, Files.readString(earlier));
    Check.that(Files.isSymbolicLink(link) && !Files.isRegularFile(Path.of("fifo"), LinkOption.NOFOLLOW_LINKS), "the link and the FIFO stay");

    Files.writeString(Path.of("dump.1"), KEPT);
    run("-Xdump:java:events=vmstop,file=dump.%seq").fails(0, "is in dump.2");

    int number = 0;
    for (String option : List.of("-Xverbosegclog:", "-Xtrace:print=", "-Xtrace:chrome=", "-Xprof:file=")) {
      Path log = Files.writeString(Path.of("log" + ++number), KEPT);
      Check.equal(0, run(option + log).status());
      Check.that(!Files.readString(log).contains(KEPT), option + " starts a new file");
      Check.equal(KEPT, Files.readString(Path.of(log + ".0")));
    }
    // Standard error is a regular file here.
    Check.contains(run("-Xverbosegclog:launch.err").err(), "</verbosegc>");
  }
}
