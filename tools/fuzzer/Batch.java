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
  static final String DIED = "died: ";

  private final Path folder = Files.createTempDirectory("fuzz");
  private final List<String> names = new ArrayList<>();

  record Source(String text, Program.Language language) {}

  Batch(List<Source> sources) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-nowarn", "-cp", CLASS_PATH));
    for (Source source : sources) {
      String name = "Program" + names.size();
      names.add(name);
      String text = source.text().replace(Program.NAME, name);
      if (source.language() == Program.Language.ASSEMBLY) Files.write(folder.resolve(name + ".class"), Assembler.assemble(text));
      else arguments.add(Files.writeString(folder.resolve(name + ".java"), text).toString());
    }
    if (sources.stream().noneMatch(source -> source.language() == Program.Language.JAVA)) return;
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
      command.addAll(List.of("--add-modules=jdk.incubator.foreign", "-cp", CLASS_PATH + ":" + folder, "Harness"));
      command.addAll(names.subList(results.size(), names.size()));
      ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
      Process process = builder.redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
      boolean ended = awaitEnd(process);
      int status = process.destroyForcibly().waitFor();
      results.addAll(Files.readAllLines(output));
      if (results.size() >= names.size() && status == 0) break;
      String cause = ended ? "status " + status : "timeout";
      String death = DIED + cause + ", " + firstComplaint(new String(Files.readAllBytes(errors)));
      if (results.size() < names.size()) results.add(death);
      else results.set(names.size() - 1, death);
    }
    return results;
  }

  /** The IR verifier prints the graph before it says what is wrong. */
  private static String firstComplaint(String errors) {
    return errors.lines().filter(line -> !line.isBlank() && !line.matches("WARNING.*|  .*|.*b\\d+:.*")).findFirst().orElse("");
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
