// modes: default
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** -Xlog's selections, outputs, decorations and rotation. */
public class UnifiedLog {
  public static class Collect {
    public static void main(String[] args) {
      if (args.length > 1) {
        System.gc();
        ManagementFactory.getMemoryMXBean().setVerbose(true);
      }
      for (int i = 0; i < Integer.parseInt(args[0]); i++) System.gc();
    }
  }

  static Launch collect(int times, String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of(options));
    command.addAll(List.of("-cp", Launch.CLASSES, Collect.class.getName(), "" + times));
    return Launch.vm(command.toArray(String[]::new));
  }

  static void hasLine(String text, String pattern) {
    Check.that(Pattern.compile("(?m)^" + pattern + "$").matcher(text).find(), "a line " + pattern + " in: " + text);
  }

  static List<String> filesNamed(String start) throws Exception {
    try (Stream<Path> all = Files.list(Path.of("."))) {
      return all.map(path -> path.getFileName().toString()).filter(name -> name.startsWith(start)).sorted().toList();
    }
  }

  static final String PAUSE = "Pause Full \\(System.gc\\(\\)\\) \\d+M->\\d+M\\(\\d+M\\) \\d+\\.\\d{3}ms";

  static void selectionsAndDecorations() throws Exception {
    Launch launch = collect(1, "-verbose:gc", "-Xlog:gc*,gc+cpu=off,safepoint:stderr:TG,utc,p",
        "-Xlog:gc+phases=debug:file=\"a:b.log\":none");
    hasLine(launch.out(), "\\[\\d+\\.\\d{3}s]\\[info]\\[gc] GC\\(0\\) " + PAUSE);
    Check.equal(2L, launch.out().lines().count());
    hasLine(launch.err(), "\\[\\d{4}-\\d\\d-\\d\\dT[\\d:.]{12}\\+0000]\\[\\d+]\\[gc,heap *] GC\\(0\\) Tenured: .*");
    hasLine(launch.err(), ".*\\[safepoint] Safepoint .* Total: \\d+ ns");
    Check.that(!launch.err().contains("gc,cpu") && !launch.err().contains("gc,phases"), launch.err());
    hasLine(Files.readString(Path.of("a:b.log")), "GC\\(0\\) Mark [\\d.]+ms");

    Check.contains(collect(0, "-verbose:module").out(), "[module,load] java.sql location: jrt:/java.sql");
    collect(1, "-verbose:gc", "-Xlog:gc:never.log", "-Xlog:disable", "-Xlog:async").prints("");
    Check.equal(List.of(), filesNamed("never"));
    collect(1, "-XX:+PrintGCDetails", "-Xloggc:old.log").prints("");
    Check.contains(Files.readString(Path.of("old.log")), "DefNew: ");
    hasLine(Launch.vm("-cp", Launch.CLASSES, Collect.class.getName(), "1", "by the bean").out(), ".* GC\\(1\\) " + PAUSE);
  }

  static void rotation() throws Exception {
    collect(12, "-Xlog:gc:ring.log::filecount=2,filesize=200").prints("");
    Check.equal(List.of("ring.log", "ring.log.0", "ring.log.1"), filesNamed("ring"));
    Files.writeString(Path.of("wide.log"), "earlier");
    Files.writeString(Path.of("single.log"), "earlier");
    collect(3, "-Xlog:gc:wide.log::filecount=32", "-Xlog:gc:single.log::filecount=0,filesize=10").prints("");
    Check.equal("earlier", Files.readString(Path.of("wide.log.00")));
    Check.equal(List.of("single.log"), filesNamed("single"));
    Check.equal(4, Files.readAllLines(Path.of("single.log")).size());
  }

  static void mistakes() throws Exception {
    collect(0, "-Xlog:gcc").fails(1, "there is no tag 'gcc'; the nearest is gc");
    collect(0, "-Xlog:gc=loud").fails(1, "there is no level 'loud'");
    collect(0, "-Xlog:gc::colour").fails(1, "there is no decorator 'colour'");
    collect(0, "-Xlog:gc:x::filecount=many").fails(1, "filecount needs a whole number");
    collect(0, "-Xlog:gc:no/such/folder").fails(1, "cannot open no/such/folder: No such file");
    collect(1, "-Xlog:gc:/dev/full").fails(0, "cannot write /dev/full: No space");
    collect(0, "-Xlog:cds,jni+resolve=off").fails(0, "logs nothing under cds;");
  }

  public static void main(String[] args) throws Exception {
    selectionsAndDecorations();
    rotation();
    mistakes();
  }
}
