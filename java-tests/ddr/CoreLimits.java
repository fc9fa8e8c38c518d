// modes: default
// unsanitized: a sanitizer turns core files off
// other-jdks: slow
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A crash leaves a core only if that is allowed or asked for. */
public class CoreLimits {
  static native void markNotDumpable();

  static native void hideKey();

  public static class Victim {
    public static void main(String[] args) throws Exception {
      System.loadLibrary("jni_tests");
      hideKey();
      if (Boolean.getBoolean("undumpable")) markNotDumpable();
      Crashes.abort();
    }
  }

  static int runs;
  static Path folder;

  static Launch crash(String setUp, String... options) throws Exception {
    folder = Files.createDirectory(Path.of("run" + ++runs));
    ProcessBuilder builder = Launch.builder(options).directory(folder.toFile());
    builder.command().addAll(List.of("-Djava.library.path=" + System.getProperty("java.library.path"), "-cp", Launch.CLASSES, "CoreLimits$Victim"));
    builder.command().addAll(0, List.of("bash", "-c", setUp + "; exec \"$@\"", "bash"));
    return Launch.of(builder);
  }

  static void leavesNothing(String reason, String setUp, String... options) throws Exception {
    crash(setUp, options).fails(128 + 6, reason).fails(128 + 6, "run again with -Xdump:system:events=gpf");
    Check.equal(List.of(), Files.list(folder).toList());
  }

  public static void main(String[] args) throws Exception {
    leavesNothing("ulimit -c is 0", "ulimit -c 0");
    crash("ulimit -c 0", "-XX:-CreateCoredumpOnCrash", "-Xdump:system:events=gpf,file=asked").fails(128 + 6, "dump is in asked");
    Check.contains(Inspector.inspect(folder + "/asked", "stack", "main"), "Crashes.abort");
    String key = new StringBuilder("VWXYZ".repeat(4)).reverse().toString();
    Check.that(!new String(Files.readAllBytes(folder.resolve("asked")), "ISO-8859-1").contains(key), "MADV_DONTDUMP is obeyed");

    if (!Launch.of(new ProcessBuilder("bash", "-c", "ulimit -Hc")).out().equals("unlimited\n")) return;
    leavesNothing("-XX:-CreateCoredumpOnCrash is set", "ulimit -c unlimited", "-XX:-CreateCoredumpOnCrash");
    leavesNothing("not dumpable", "ulimit -c unlimited", "-Dundumpable=true");
    leavesNothing("ulimit -c allows 1024", "ulimit -c 1");
    crash("ulimit -c 400000").fails(128 + 6, "The system dump is in core.");
    for (Path core : Files.list(folder).toList()) Files.delete(core);
  }
}
