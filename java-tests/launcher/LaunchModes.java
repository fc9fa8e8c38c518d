// modes: default
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** The ways to name a program, and to pass it options. */
public class LaunchModes {
  static final String ECHO = Echo.class.getName();

  public static class Echo {
    public static void main(String[] args) throws Exception {
      System.out.print(String.join("|", args) + System.getProperty("word", ""));
      if (Echo.class.getClassLoader() == null) System.out.print(" boot");
      if (Echo.class.desiredAssertionStatus()) System.out.print(" asserts");
      if (String.class.getDeclaredField("value").trySetAccessible()) System.out.print(" open");
    }
  }

  static void writeJar(String name, Map<String, String> attributes, String... classNames) throws Exception {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    attributes.forEach(manifest.getMainAttributes()::putValue);
    try (OutputStream file = Files.newOutputStream(Path.of(name));
        JarOutputStream jar = new JarOutputStream(file, manifest)) {
      for (String className : classNames) {
        jar.putNextEntry(new JarEntry(className + ".class"));
        Files.copy(Path.of(Launch.CLASSES, className + ".class"), jar);
      }
    }
  }

  static void jars() throws Exception {
    Files.createDirectory(Path.of("my lib"));
    writeJar("my lib/echo.jar", Map.of(), ECHO);
    writeJar(
        "app.jar", Map.of("Main-Class", ECHO, "Class-Path", "my%20lib/echo.jar", "Add-Opens", "java.base/java.lang"));
    Launch.vm("-jar", "app.jar", "a b", "").prints("a b| open");
    Launch.vm("-cp", "my lib/*", ECHO, "wild").prints("wild");
    Launch.vm(Map.of("CLASSPATH", "my lib/echo.jar"), ECHO, "variable").prints("variable");
    Launch.vm("-Xbootclasspath/a:absent.jar:my lib/echo.jar", ECHO).prints(" boot");
    Launch.vm("-Xbootclasspath/a:" + Launch.CLASSES, ECHO).prints(" boot");
  }

  static void options() throws Exception {
    Files.write(Path.of("arguments"), List.of("-cp '" + Launch.CLASSES + "'", "-Dword=\" from a file\""));
    Launch.vm("@arguments", ECHO, "@arguments").prints("@arguments from a file");
    Launch.vm(Map.of("JAVA_TOOL_OPTIONS", "-ea", "JDK_JAVA_OPTIONS", "@arguments"), ECHO)
        .prints(" from a file asserts");
    Launch.vm("@arguments", "-ea:...", "-Dword", ECHO).prints(" asserts");
    Launch.vm("@arguments", "-ea", "-da:" + ECHO, "-Dword", ECHO).prints("");
    Launch.vm("@arguments", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-Dword", ECHO).prints(" open");
    Check.contains(Launch.vm("@arguments", "-verbose:class", ECHO).out(), "java.lang.Object source: ");

    Files.writeString(Path.of("unicode"), "-Dword=\u00e9 " + ECHO + " \u65e5\u672c");
    Launch.vm(Map.of("LC_ALL", "C.UTF-8"), "@arguments", "@unicode").prints("\u65e5\u672c\u00e9");
  }

  static void sourcesAndModules() throws Exception {
    Files.writeString(
        Path.of("Script.java"), "class Script { public static void main(String[] a) { System.out.print(a[0]); } }");
    Launch.vm("Script.java", "source").prints("source");
    Files.createSymbolicLink(Path.of("vm"), Path.of(System.getProperty("test.vm")));
    Path script = Files.writeString(Path.of("script"), "#!./vm --source 17 -ea\n" + Files.readString(Path.of("Script.java")));
    script.toFile().setExecutable(true);
    Launch.of(new ProcessBuilder("./script", "shebang")).prints("shebang");

    Files.writeString(Path.of("module-info.java"), "module app {}");
    Files.writeString(Path.of("Main.java"),
        "package p; public class Main { public static void main(String[] a) { System.out.print(Main.class.getModule()); } }");
    Launch.vm("-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", "mods/app", "module-info.java", "Main.java")
        .prints("");
    Launch.vm("-p", "mods", "-m", "app/p.Main").prints("module app");
    Check.contains(Launch.vm("-p", "mods", "-d", "app").out(), "contains p");
    Check.contains(Launch.vm("-p", "mods", "--list-modules").out(), "app file://");
  }

  public static void main(String[] args) throws Exception {
    jars();
    options();
    sourcesAndModules();
    Check.contains(Launch.vm("-version").err(), "version \"" + Check.RELEASE);
    Check.contains(Launch.vm("--help").out(), "-classpath");
  }
}
