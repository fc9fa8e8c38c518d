// modes: default
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Each failure to start names its cause, and each way to end gives its status. */
public class LaunchFailures {
  public static class Ending {
    public static void main(String[] args) throws Exception {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.print("hook")));
      Thread main = Thread.currentThread();
      switch (args[0]) {
        case "exit" -> System.exit(7);
        case "halt" -> Runtime.getRuntime().halt(0);
        case "throw" -> throw new IllegalStateException("on purpose");
        case "exhaust" -> System.out.print(new long[1 << 28].length);
        default -> new Thread(() -> printAfter(main)).start();
      }
    }

    static void printAfter(Thread main) {
      try {
        main.join();
        System.out.print("worker ");
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static void failures() throws Exception {
    Launch.vm().fails(1, "Usage: ");
    Launch.vm("-Xbogus").fails(1, "-Xbogus");
    Launch.vm("-Xms64m", "-Xmx32m", "Hello").fails(1, "-Xmx");
    Launch.vm(Map.of("JAVA_HOME", "/no/such/jdk"), "Hello").fails(1, "/no/such/jdk is not a JDK");
    Launch.vm("Absent").fails(1, "Could not find or load main class Absent");
    Launch.vm("-cp", Launch.CLASSES, "Check").fails(1, "Main method not found in class Check");
    Launch.vm("-m", "absent/p.Main").fails(1, "Module absent not found");
    Launch.vm("-jar", "absent.jar").fails(1, "Unable to access jarfile absent.jar");
    Files.writeString(Path.of("text.jar"), "not a jar");
    Launch.vm("-jar", "text.jar").fails(1, "Invalid or corrupt jarfile text.jar");

    byte[] hello = Files.readAllBytes(Path.of(Launch.CLASSES, "Hello.class"));
    Files.write(Path.of("Hello.class"), Arrays.copyOf(hello, hello.length / 2));
    Launch.vm("Hello").fails(1, "ClassFormatError");
    hello[4] = hello[5] = -1;  // the minor version of a class that uses preview features
    hello[7] = (byte) (Check.RELEASE + 44);
    Files.write(Path.of("Hello.class"), hello);
    Launch.vm("Hello").fails(1, "Preview features are not enabled for Hello (class file version " + hello[7]
        + ".65535). Try running with '--enable-preview'");

    try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(Path.of("huge.jar")))) {
      jar.setLevel(1);
      jar.putNextEntry(new ZipEntry("Huge.class"));
      for (int i = 0; i < 65; i++) jar.write(new byte[1 << 20]);
    }
    Launch.vm("-Xbootclasspath/a:huge.jar", "Huge").fails(1, "over the limit of 64 MiB");
    Launch.vm("-Xmx32m", "-cp", "huge.jar", "Huge").fails(1, "OutOfMemoryError");
  }

  static Launch end(String option, String how) throws Exception {
    return Launch.vm(option, "-cp", Launch.CLASSES, Ending.class.getName(), how);
  }

  public static void main(String[] args) throws Exception {
    failures();
    end("-ea", "return").prints("worker hook");
    end("-ea", "halt").prints("");
    end("--dry-run", "exit").prints("");
    end("-ea", "exit").fails(7, "hook");
    end("-ea", "throw").fails(1, "hookException in thread \"main\" java.lang.IllegalStateException: on purpose");
    Launch.vm("-Xmx32m", "-XX:+ExitOnOutOfMemoryError", "-cp", Launch.CLASSES, Ending.class.getName(), "exhaust")
        .fails(3, "Terminating due to java.lang.OutOfMemoryError");
  }
}
