// modes: default
// other-jdks: slow
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A damaged count is reported, and does not send the inspector through gigabytes of untouched memory. */
public class DamagedCounts {
  static ByteBuffer core;

  static String ask(String... command) throws Exception {
    return Inspector.inspect("core", String.join(" ", command));
  }

  /** Negative for a page that was never touched. */
  static int fileOffsetOf(long address) {
    for (int i = 0, header = (int) core.getLong(32); i < core.getShort(56); i++, header += 56) {
      long into = address - core.getLong(header + 16);
      if (into >= 0 && into < core.getLong(header + 32)) return Math.toIntExact(core.getLong(header + 8) + into);
    }
    return -1;
  }

  static long addressOf(String structure, String address, String field) throws Exception {
    return Long.decode(address) + Long.parseLong(Inspector.find(ask(structure, address), "offset (\\d+)  field " + field + " "));
  }

  /** The spaces are made to look like those of a policy that the inspector has never heard of. */
  static void unknownSpacesAreNoDamage(String findPath) throws Exception {
    for (String line : ask("dumpallregions").lines().toList()) {
      core.put(fileOffsetOf(addressOf("gc::Space", Inspector.find(line, "address (0x\\w+)"), "layout_")), (byte) 0);
    }
    // The top of tenure comes down into its last object, which turns that into debris.
    String tenure = Inspector.find(ask("dumpallregions"), "space tenure .* address (0x\\w+)");
    int topAt = fileOffsetOf(addressOf("gc::Space", tenure, "top_"));
    long last = core.getLong(topAt) - 8;
    while (fileOffsetOf(last) < 0 || core.getLong(fileOffsetOf(last)) == 0) last -= 8;
    core.putLong(topAt, last + 4);
    Inspector.find(ask("gccheck"), "^objects \\d{4,}  bad-references 0\n$");
    Inspector.find(ask("histogram", "java.lang.String"), "^instances \\d{3,}");
    Inspector.find(ask(findPath), "^root loader");
  }

  static void isReported(String structure, String address, String field, String command) throws Exception {
    long damaged = addressOf(structure, address, field);
    int at = fileOffsetOf(damaged);
    int before = core.getInt(at);
    core.putInt(at, before ^ 1 << 30);
    Check.contains(ask(command), "corrupt data at 0x" + Long.toHexString(damaged));
    core.putInt(at, before);
  }

  public static void main(String[] args) throws Exception {
    Launch.vm("-Xmx8m", "-Xdump:system:events=vmstop,file=core", "-version");
    try (FileChannel file = FileChannel.open(Path.of("core"), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      core = file.map(FileChannel.MapMode.READ_WRITE, 0, Math.min(file.size(), Integer.MAX_VALUE)).order(ByteOrder.LITTLE_ENDIAN);
    }
    String string = ask("classforname", "java/lang/String");
    String findPath = "rootpathfind " + Inspector.find(string, "mirror (0x\\w+)");
    Check.that(!ask(findPath).contains("corrupt"), "the core is sound at first");

    String block = Inspector.find(ask("vm::Loader", Inspector.find(string, "loader (0x\\w+)")), "field rootBlocks .* (0x\\w+)");
    isReported("vm::RootBlock", block, "used", findPath);
    String thread = ask("vm::Thread", Inspector.find(ask("threads"), "address (0x\\w+)"));
    isReported("vm::HandlesPart", Inspector.find(thread, "field handles .* (0x\\w+)"), "top", findPath);
    isReported("gc::Space", Inspector.find(ask("dumpallregions"), "space tenure .* address (0x\\w+)"), "top_", "histogram");
    unknownSpacesAreNoDamage(findPath);
  }
}
