// modes: default
// timeout: 300
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** The launcher has the options and the forms of programs of the release that it runs on, and refuses the others. */
public class ReleaseLaunches {
  static final int RELEASE = Runtime.version().feature();

  public static class Loading {
    public static void main(String[] args) {
      try {
        System.loadLibrary("absent");
      } catch (UnsatisfiedLinkError | IllegalCallerException e) {
        System.out.print(e.getClass().getSimpleName());
      }
    }
  }

  static void onlyIn(int first, int last, String option) throws Exception {
    Launch launch = Launch.vm(option, "-version");
    if (first <= RELEASE && RELEASE <= last) {
      launch.prints("");
    } else {
      launch.fails(1, "Java " + RELEASE + " has no option " + option.split("=")[0]);
      Launch.vm("-Xshare:on", "-XX:+IgnoreUnrecognizedVMOptions", option, "-version").prints("");
    }
  }

  static void options() throws Exception {
    onlyIn(21, 25, "--finalization=disabled");
    onlyIn(25, 25, "--illegal-native-access=deny");
    onlyIn(25, 25, "--sun-misc-unsafe-memory-access=debug");
    onlyIn(17, 21, "-Xfuture");
    if (RELEASE >= 21) Launch.vm("--finalization=off", "-version").fails(1, "it takes enabled or disabled");
    if (RELEASE >= 25) {
      Launch.vm("--illegal-native-access=no", "-version").fails(1, "it takes allow, warn or deny");
      Launch.vm("--sun-misc-unsafe-memory-access=no", "-version").fails(1, "it takes allow, warn, debug or deny");
    }
    Launch.vm("-XX:+UseCompactObjectHeaders", "-XX:+ZGenerational", "-XX:AOTMode=off", "-XX:+AutoCreateSharedArchive", "-version").prints("");
    Check.contains(Launch.vm("--version").out(), "openjdk " + RELEASE);
  }

  static void otherReleasesAreRefused() throws Exception {
    Path home = Path.of("other").toAbsolutePath();
    Files.createDirectory(home);
    for (String version : new String[] {"1.8.0_392", "11.0.2", "22", "26-ea", "170"}) {
      Files.writeString(home.resolve("release"), "JAVA_VERSION=\"" + version + "\"\n");
      Launch.vm(Map.of("JAVA_HOME", home.toString()), "-version")
          .fails(1, "is Java " + version + ", but this VM runs on the class library of Java 17, 21 or 25");
    }
  }

  /** The JDK's path is not ASCII. Only the file libjava.so has to be there, because the VM finds the JDK by that. */
  static void theFirstRunThatNeedsASnapshotMakesIt() throws Exception {
    Files.copy(Path.of(System.getProperty("test.vm")), Path.of("vm"));
    String script = """
        export JAVA_HOME=$PWD/$(printf 'jos\\303\\251') XDG_CACHE_HOME=$PWD/cache LC_ALL=C.UTF-8
        mkdir -p "$JAVA_HOME/lib"
        ln -s "$0/release" "$0/conf" "$JAVA_HOME"
        ln -s "$0"/lib/* "$JAVA_HOME/lib"
        cp --remove-destination "$0/lib/libjava.so" "$JAVA_HOME/lib"
        ./vm -Xshare:on -version
        # This is not the JDK that the VM was built with, so its snapshot belongs in the cache.
        rm cache/vitrine/*
        ./vm -Xshare:dump
        test ! -e vm.snapshot
        test -s cache/vitrine/*.snapshot
        """;
    Launch.of(new ProcessBuilder("sh", "-ec", script, System.getProperty("java.home"))).prints("");
  }

  static void sourceFilesStartFromTheSnapshot() throws Exception {
    Files.writeString(Path.of("Modules.java"), """
        public class Modules {
          public static void main(String[] args) {
            System.out.print(ModuleLayer.boot().modules().stream().map(Module::getName).sorted().toList());
          }
        }
        """);
    Launch.vm("-Xshare:on", "Modules.java").prints(Launch.vm("--add-modules=ALL-DEFAULT", "Modules.java").out());
  }

  static void formsOfMain() throws Exception {
    Files.writeString(Path.of("Instance.java"), "class Instance { String word = \"instance\"; void main() { System.out.print(word); } }");
    if (RELEASE < 25) Launch.vm("Instance.java").fails(1, "main");
    if (RELEASE >= 21) Launch.vm("--enable-preview", "--source", "" + RELEASE, "Instance.java").prints("instance");
    if (RELEASE < 25) return;
    Files.writeString(Path.of("Compact.java"), "void main(String[] args) { IO.print(Other.word() + args[0]); }");
    Files.writeString(Path.of("Other.java"), "class Other { static String word() { return \"other \"; } }");
    Launch.vm("Compact.java", "file").prints("other file");
  }

  public static class Restricted {
    public static void main(String[] args) throws Exception {
      if (RELEASE > 17) {
        for (Module module : new Module[] {Restricted.class.getModule(), java.sql.Date.class.getModule()}) {
          System.out.println(Module.class.getMethod("isNativeAccessEnabled").invoke(module));
        }
        try {
          Class<?> layout = Class.forName("java.lang.foreign.ValueLayout");
          Class.forName("java.lang.foreign.AddressLayout")
              .getMethod("withTargetLayout", Class.forName("java.lang.foreign.MemoryLayout"))
              .invoke(layout.getField("ADDRESS").get(null), layout.getField("JAVA_INT").get(null));
        } catch (java.lang.reflect.InvocationTargetException e) {
          System.out.println(e.getCause().getClass());
        }
      }
      System.out.println(new java.util.TreeSet<>(System.getProperties().stringPropertyNames()));
    }
  }

  static void nativeAccessIsEnabledAsInAColdBoot() throws Exception {
    for (String modules : new String[] {"ALL-UNNAMED", "java.sql,absent", ","}) {
      String option = "--enable-native-access=" + modules;
      Launch cold = Launch.vm("-Xshare:off", option, "-cp", Launch.CLASSES, Restricted.class.getName());
      Launch resumed = Launch.vm("-Xshare:on", option, "-cp", Launch.CLASSES, Restricted.class.getName());
      resumed.prints(cold.out());
      Check.equal(cold.err().replaceAll("(@|0x)\\w+", ""), resumed.err().replaceAll("(@|0x)\\w+", ""));
    }
  }

  static void nativeAccess() throws Exception {
    String name = Loading.class.getName();
    Launch.vm("--illegal-native-access=deny", "-cp", Launch.CLASSES, name).prints("IllegalCallerException");
    Check.contains(Launch.vm("-cp", Launch.CLASSES, name).prints("UnsatisfiedLinkError").err(), "A restricted method");
    Manifest manifest = new Manifest();
    Map.of("Manifest-Version", "1.0", "Main-Class", name, "Enable-Native-Access", "ALL-UNNAMED")
        .forEach((key, value) -> manifest.getMainAttributes().put(new Attributes.Name(key), value));
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(Path.of("native.jar")), manifest)) {
      jar.putNextEntry(new JarEntry(name + ".class"));
      Files.copy(Path.of(Launch.CLASSES, name + ".class"), jar);
    }
    Check.equal("", Launch.vm("-jar", "native.jar").prints("UnsatisfiedLinkError").err());
  }

  public static void main(String[] args) throws Exception {
    options();
    otherReleasesAreRefused();
    theFirstRunThatNeedsASnapshotMakesIt();
    sourceFilesStartFromTheSnapshot();
    formsOfMain();
    nativeAccessIsEnabledAsInAColdBoot();
    if (RELEASE >= 25) nativeAccess();
  }
}
