// modes: default
// timeout: 600
// other-jdks: slow
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Installs the build, or takes the prefix that it is given, and uses what is there as people would. */
public class Installs {
  static final String WHO = """
      import java.nio.file.*;
      public class Who {
        public static void main(String[] args) throws Exception {
          String home = System.getProperty("java.home");
          String maps = Files.readString(Path.of("/proc/self/maps"));
          System.out.println(System.getProperty("java.vm.vendor") + " in " + home + (maps.contains("libjvm.so") ? " with HotSpot" : "")
              + (maps.matches("(?s).*\\\\Q" + home + "\\\\E/bin/vm[-0-9]*.snapshot.*") ? " from the snapshot" : ""));
          if (Boolean.getBoolean("images")) {
            Object.class.getResourceAsStream("Object.class").close();
            System.out.println(Files.readString(Path.of("/proc/self/maps")).split("/lib/modules").length - 1 + " image");
          }
          if (args.length > 0) new ProcessBuilder(home + "/bin/java", "-cp", args[0], "Who").inheritIO().start().waitFor();
        }
      }
      """;

  static Path prefix;
  static Path home;
  static String who;

  static Launch run(Map<String, String> environment, Object... words) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(Stream.of(words).map(String::valueOf).toList());
    builder.environment().remove("JAVA_HOME");
    builder.environment().putAll(environment);
    return Launch.of(builder);
  }

  static String output(Map<String, String> environment, Object... words) throws Exception {
    Launch launch = run(environment, words);
    Check.that(launch.status() == 0, List.of(words) + " succeeds: " + launch);
    return launch.out();
  }

  static String output(Object... words) throws Exception {
    return output(Map.of(), words);
  }

  static Path only(Path folder, String name) throws Exception {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.endsWith(name)).findFirst().orElseThrow();
    }
  }

  static Path install() throws Exception {
    Path build = Path.of(System.getProperty("test.vm")).getParent().getParent();
    Path staging = Path.of("a staging folder").toAbsolutePath();
    output(Map.of("DESTDIR", staging.toString()), "meson", "install", "--no-rebuild", "-C", build);
    return only(staging, "bin/vm-ddr").getParent().getParent();
  }

  static void checkCommands() throws Exception {
    Path vm = prefix.resolve("bin/vm");
    Files.writeString(Path.of("Who.java"), WHO);
    output(home.resolve("bin/javac"), "-J-Xmx256m", "-d", "classes", "Who.java");
    Files.createDirectory(Path.of("jars"));
    output(home.resolve("bin/jar"), "--create", "--file", "jars/who.jar", "--main-class", "Who", "-C", "classes", ".");
    Check.equal(who + who, output(vm, "-Xshare:on", "-jar", "jars/who.jar", "classes"));
    Check.contains(output(home.resolve("bin/javap"), "-cp", "jars/*", "Who"), "main(java.lang.String[])");
    Check.contains(output(Map.of("CLASSPATH", "classes"), home.resolve("bin/javap"), "Who"), "class Who");
    run(Map.of(), home.resolve("bin/javac"), "-J", "Who.java").fails(1, "each -J must have an option");

    Files.writeString(Path.of("sum.jsh"), "System.out.println(6 * 7)\n/exit\n");
    Check.equal("42\n", output(home.resolve("bin/jshell"), "-J-Djava.util.prefs.userRoot=.", "sum.jsh"));

    String jdk = home.resolve("lib/modules").toRealPath().getParent().getParent().toString();
    for (String chosen : List.of(jdk, home.toString())) {
      Check.equal(who, output(Map.of("JAVA_HOME", chosen), vm, "-jar", "jars/who.jar"));
    }
    Map<String, String> wrong = Map.of("JAVA_HOME", "/no/such/jdk");
    run(wrong, vm, "-version").fails(1, "/no/such/jdk is not a JDK");
    Check.equal(who, output(wrong, home.resolve("bin/java"), "-jar", "jars/who.jar"));
  }

  static void checkSnapshots() throws Exception {
    Path copy = Files.copy(home.resolve("bin/vm"), Path.of("vm").toAbsolutePath());
    Check.equal(who, output(Map.of("JAVA_HOME", home.toString()), copy, "-jar", "jars/who.jar"));

    Check.contains(output(home.resolve("bin/java"), "-Xshare:off", "-Dimages=true", "-jar", "jars/who.jar"), "\n1 image");

    Path snapshot = home.resolve("bin/vm.snapshot");
    Path aside = Files.move(snapshot, home.resolve("bin/vm.aside"));
    Map<String, String> environment = Map.of("XDG_CACHE_HOME", Path.of("cache").toAbsolutePath().toString());
    Launch launch = run(environment, home.resolve("bin/java"), "-Xshare:on", "-jar", "jars/who.jar");
    run(environment, prefix.resolve("bin/vm"), "-Xshare:dump");
    boolean isRenewed = Files.deleteIfExists(snapshot);
    Files.move(aside, snapshot);
    launch.prints("Vitrine in " + home + "\n");
    Check.that(isRenewed, "-Xshare:dump renews the installed snapshot");
  }

  static void checkEveryToolStarts() throws Exception {
    Check.that(!Files.exists(home.resolve("lib/server")), "HotSpot is not in the home");
    for (File tool : home.resolve("bin").toFile().listFiles()) {
      if (tool.getName().equals("java") || tool.getName().startsWith("vm")) continue;
      Check.equal("", output(tool, "-J--dry-run"));
    }
  }

  static void checkOwnTools() throws Exception {
    Check.contains(output(prefix.resolve("bin/vm-ddr"), "read", only(prefix, "vitrine/vm.ddr")), "vm__Method");
    output(prefix.resolve("bin/vm"), "-Xverbosegclog:gc.xml", "-jar", "jars/who.jar");
    for (String tool : List.of("vm-ddr", "vm-gclog", "vm-gcscenario")) {
      Check.contains(output(prefix.resolve("bin").resolve(tool), "--help"), tool);
    }
    String manual = Files.readString(only(prefix, "man1/vm.1")).replace("\\-", "-");
    String help = output(prefix.resolve("bin/vm"), "--help") + output(prefix.resolve("bin/vm"), "--help-extra");
    Pattern.compile("(?m)^  (-\\S+)").matcher(help).results().forEach(name -> Check.contains(manual, ".B " + name.group(1)));
  }

  static void checkAgents() throws Exception {
    Files.writeString(Path.of("agent.c"), """
        #include <stdio.h>
        #include <vitrine/agent.h>
        VitrineStatus vitrineAgentLoad(const VitrineVm* vm, const char* options) {
          fprintf(stderr, "agent got %s\\n", options);
          return VITRINE_OK;
        }
        void vitrineAgentUnload(const VitrineVm* vm) {}
        """);
    // As make would: the shell reads the escapes in what pkg-config prints.
    output(Map.of("PKG_CONFIG_PATH", only(prefix, "vitrine-agent.pc").getParent().toString()), "sh", "-ec",
        "eval cc -shared -fPIC $(pkg-config --define-prefix --cflags vitrine-agent) agent.c -o libagent.so");
    String example = "-Xagent:" + only(prefix, "agents/libcalls.so") + "=Who";
    Launch run = run(Map.of(), prefix.resolve("bin/vm"), "-Xagent:./agent=this", example, "-jar", "jars/who.jar");
    Check.contains(run.err(), "agent got this");
    Check.contains(run.out() + run.err(), "Who.main");
  }

  static void checkAnt(Map<String, String> environment) throws Exception {
    Files.writeString(Path.of("build.xml"), """
        <project default="run"><target name="run">
          <mkdir dir="by-ant"/>
          <javac srcdir="." includes="Who.java" destdir="by-ant" fork="true" includeantruntime="false">
            <compilerarg value="-J-showversion"/>
          </javac>
          <java classname="Who" classpath="by-ant" fork="true" failonerror="true"/>
        </target></project>
        """);
    String log = output(environment, "ant");
    Check.contains(log, "[javac] Vitrine");
    Check.contains(log, "[java] " + who);
  }

  static void checkMaven(Map<String, String> environment) throws Exception {
    String repository = "/usr/share/maven-repo";
    Files.writeString(Files.createDirectories(Path.of("src/main/java")).resolve("Who.java"), WHO);
    Files.writeString(Path.of("pom.xml"), """
        <project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId><version>1</version>
          <properties><maven.compiler.release>17</maven.compiler.release><maven.compiler.fork>true</maven.compiler.fork></properties>
        </project>
        """);
    String log = output(environment, "mvn", "--batch-mode", "--offline", "--debug", "-Dmaven.repo.local=" + repository,
        "org.apache.maven.plugins:maven-compiler-plugin:3.10.1:compile");
    Check.contains(log, "runtime: " + home);
    Check.that(!log.contains("Unable to autodetect"), "Maven found the javac of its home");
    Check.equal(who, output(home.resolve("bin/java"), "-cp", "target/classes", "Who"));
  }

  /** Runs install/meson.build in a project of its own, whose VM is already built, with the test's JDK as the other. */
  static void checkOtherJdks() throws Exception {
    Path project = Files.createDirectory(Path.of("project"));
    for (String name : List.of("install", "vm", "meson_options.txt")) {
      Files.createSymbolicLink(project.resolve(name), Path.of(System.getProperty("test.source"), name));
    }
    Files.createSymbolicLink(project.resolve("built"), Path.of(System.getProperty("test.vm")));
    Files.writeString(project.resolve("meson.build"), """
        project('homes')
        vm_exe = files('built')
        jdk_home = get_option('jdk')
        installed_home = 'lib/vitrine'
        subdir('install')
        """);
    Path jdk = Path.of(System.getProperty("java.home"));
    Path fake = Path.of("fake").toAbsolutePath();
    Files.createFile(Files.createDirectories(fake.resolve("lib")).resolve("modules"));
    Files.writeString(fake.resolve("release"), "JAVA_VERSION=\"22.0.1\"\n");
    run(Map.of(), "meson", "setup", "unsupported", project, "-Dother_jdks=" + fake).fails(1, "not one of the releases 17, 21, 25");
    Files.write(fake.resolve("release"), Files.readAllBytes(jdk.resolve("release")));
    run(Map.of(), "meson", "setup", "twice", project, "-Dother_jdks=" + jdk + "," + fake).fails(1, "are both Java " + Check.RELEASE);

    Path others = Path.of("others").toAbsolutePath();
    // The first home's VM is not installed by that file, and Meson refuses to link to a file that is missing.
    Files.createFile(Files.createDirectories(others.resolve("lib/vitrine/bin")).resolve("vm"));
    output("meson", "setup", "homes", project, "--prefix", others, "-Djdk=" + jdk, "-Dother_jdks=" + jdk);
    output("meson", "install", "-C", "homes");
    Path other = others.toRealPath().resolve("lib/vitrine-" + Check.RELEASE);
    String expected = "Vitrine in " + other + " from the snapshot\n";
    Check.equal(expected, output(other.resolve("bin/java"), "-jar", "jars/who.jar"));
    Check.equal(expected, output(Map.of("JAVA_HOME", other.toString()), "./vm", "-jar", "jars/who.jar"));
  }

  public static void main(String[] args) throws Exception {
    prefix = (args.length > 0 ? Path.of(args[0]) : install()).toRealPath();
    home = prefix.resolve("lib/vitrine");
    who = "Vitrine in " + home + " from the snapshot\n";
    checkCommands();
    checkSnapshots();
    checkEveryToolStarts();
    checkOwnTools();
    checkAgents();
    Map<String, String> environment = Map.of("JAVA_HOME", home.toString());
    checkAnt(environment);
    checkMaven(environment);
    if (args.length == 0) checkOtherJdks();
  }
}
