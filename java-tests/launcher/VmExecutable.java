// modes: default
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The executable stands in for libjvm.so, and carries its DDR blob. */
public class VmExecutable {
  static final Pattern ENTRY_POINT = Pattern.compile("\\b(JVM|JNI|jio)_\\w+@+SUNWprivate_1.1");

  static Set<String> symbols(String kind, Path file) throws Exception {
    Set<String> names = new TreeSet<>();
    String listing = Launch.of(new ProcessBuilder("nm", "-D", kind, file.toString())).out();
    ENTRY_POINT.matcher(listing).results().forEach(symbol -> names.add(symbol.group().split("@")[0]));
    return names;
  }

  public static void main(String[] args) throws Exception {
    Path vm = Path.of(System.getProperty("test.vm"));
    Set<String> imports = new TreeSet<>();
    try (var libraries = Files.newDirectoryStream(Path.of(System.getProperty("java.home"), "lib"), "*.so")) {
      for (Path library : libraries) imports.addAll(symbols("--undefined-only", library));
    }
    Check.that(imports.size() > 150, "the JDK's imports were found");
    imports.removeAll(symbols("--defined-only", vm));
    Check.equal(Set.of(), imports);
    Check.that(!Files.readString(Path.of("/proc/self/maps")).contains("libjvm.so"), "HotSpot is not mapped");
    // The shared fmt would also load the shared C++ library, which adds a tenth to the time of a start.
    Check.that(!Launch.of(new ProcessBuilder("nm", "-D", "--undefined-only", vm.toString())).out().contains("3fmt"),
        "nothing is imported from fmt");

    Launch.vm("-Xddr:emit=emitted.ddr").prints("");
    Path build = vm.getParent().getParent();
    Check.equal(-1L, Files.mismatch(Path.of("emitted.ddr"), build.resolve("ddr/vm.ddr")));
    String reader = build.resolve("tools/vm-ddr").toString();
    Check.contains(Launch.of(new ProcessBuilder(reader, "read", "emitted.ddr")).out(), "Struct name: vm__Method\n");
    Launch.of(new ProcessBuilder(reader, "read", vm.toString())).fails(1, "is not a DDR blob");
    Launch.vm("-Xddr:emit=no/such/folder").fails(1, "cannot write");
  }
}
