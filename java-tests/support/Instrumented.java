import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Runs a program in a VM that has this class as its Java agent, and lets that program redefine its classes. */
public final class Instrumented {
  public static Instrumentation instrumentation;

  private Instrumented() {}

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  /** The program must succeed, and print nothing on standard output. */
  public static Launch run(Class<?> program, String... options) throws Exception {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", "Instrumented");
    manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
    manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
    manifest.getMainAttributes().putValue("Can-Set-Native-Method-Prefix", "true");
    new JarOutputStream(Files.newOutputStream(Path.of("instrumented.jar")), manifest).close();
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("-javaagent:instrumented.jar", "-cp", Launch.CLASSES, program.getName()));
    return Launch.vm(arguments.toArray(String[]::new)).prints("");
  }

  /** The class file of {@code edition}, with the name of {@code type}. The two names must be equally long. */
  public static byte[] edit(Class<?> type, Class<?> edition) throws Exception {
    try (InputStream file = edition.getResourceAsStream("/" + edition.getName() + ".class")) {
      String bytes = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
      return bytes.replace(edition.getName(), type.getName()).getBytes(StandardCharsets.ISO_8859_1);
    }
  }

  public static void redefine(Class<?> type, Class<?> edition) throws Exception {
    instrumentation.redefineClasses(new ClassDefinition(type, edit(type, edition)));
  }
}
