import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A finished run of another process: usually the VM under test. */
public record Launch(int status, String out, String err) {
  /** Where the tests' own classes are. */
  public static final String CLASSES = System.getProperty("java.class.path");
  /** The build folder. */
  public static final String BUILD = Path.of(CLASSES).getParent().getParent().toString();

  public static ProcessBuilder builder(String... arguments) {
    List<String> command = new ArrayList<>(List.of(System.getProperty("test.vm")));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  public static Launch vm(String... arguments) throws Exception {
    return vm(Map.of(), arguments);
  }

  public static Launch vm(Map<String, String> environment, String... arguments) throws Exception {
    ProcessBuilder builder = builder(arguments);
    builder.environment().putAll(environment);
    return of(builder);
  }

  /** Runs one of the tests' own classes, with the name of a job as its only argument. */
  public static Launch job(Class<?> main, String job, String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of(options));
    command.addAll(List.of("-cp", CLASSES, main.getName(), job));
    return vm(command.toArray(String[]::new));
  }

  public static Launch of(ProcessBuilder builder) throws IOException, InterruptedException {
    Path errors = Path.of("launch.err");
    Process process = builder.redirectError(errors.toFile()).start();
    String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    return new Launch(process.waitFor(), out, Files.readString(errors));
  }

  public Launch prints(String expected) {
    Check.that(status == 0 && out.equals(expected), "it prints " + expected + ": " + this);
    return this;
  }

  public Launch fails(int expectedStatus, String cause) {
    Check.that(status == expectedStatus && (out + err).contains(cause), "it fails with " + cause + ": " + this);
    return this;
  }
}
