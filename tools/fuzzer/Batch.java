import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;

/** Programs that are compiled together and run in one process, since starting up costs more than a program does. */
final class Batch implements AutoCloseable {
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final String DIED = "died: ";

  private final Path folder = Files.createTempDirectory("fuzz");
  private final List<String> names = new ArrayList<>();

  Batch(List<String> sources) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-nowarn", "-cp", CLASS_PATH));
    for (String source : sources) {
      String name = "Program" + names.size();
      names.add(name);
      arguments.add(Files.writeString(folder.resolve(name + ".java"), source.replace(Generator.NAME, name)).toString());
    }
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)) != 0) {
      throw new IllegalStateException("the generator wrote invalid Java in " + folder);
    }
  }

  /** Each program's checksum, or how the process died in it; a new process then runs the rest. */
  List<String> run(List<String> vm) throws IOException, InterruptedException {
    List<String> results = new ArrayList<>();
    Path output = folder.resolve("output");
    Path errors = folder.resolve("errors");
    while (results.size() < names.size()) {
      List<String> command = new ArrayList<>(vm);
      command.addAll(List.of("-cp", CLASS_PATH + ":" + folder, "Harness"));
      command.addAll(names.subList(results.size(), names.size()));
      ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
      Process process = builder.redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
      boolean ended = awaitEnd(process);
      int status = process.destroyForcibly().waitFor();
      results.addAll(Files.readAllLines(output));
      if (results.size() >= names.size() && status == 0) break;
      String cause = ended ? "status " + status : "timeout";
      String death = DIED + cause + ", " + new String(Files.readAllBytes(errors)).strip().lines().findFirst().orElse("");
      if (results.size() < names.size()) results.add(death);
      else results.set(names.size() - 1, death);
    }
    return results;
  }

  /** False if it loops or is stuck. Goes by processor time, so that a busy machine is no failure. */
  private boolean awaitEnd(Process process) throws InterruptedException {
    Duration allowed = Duration.ofSeconds(20 + names.size());
    Duration used = Duration.ZERO;
    for (int idleSeconds = 0; !process.waitFor(1, TimeUnit.SECONDS); ) {
      Duration now = process.info().totalCpuDuration().orElse(used);
      idleSeconds = now.equals(used) ? idleSeconds + 1 : 0;
      used = now;
      if (idleSeconds > 60 || used.compareTo(allowed) > 0) return false;
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    try (var files = Files.list(folder)) {
      for (Path file : files.toList()) Files.delete(file);
    }
    Files.delete(folder);
  }
}
