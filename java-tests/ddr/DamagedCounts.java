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

  static int fileOffsetOf(long address) {
    for (int i = 0, header = (int) core.getLong(32); i < core.getShort(56); i++, header += 56) {
      long into = address - core.getLong(header + 16);
      if (into >= 0 && into < core.getLong(header + 32)) return Math.toIntExact(core.getLong(header + 8) + into);
    }
    throw new AssertionError(Long.toHexString(address) + " is not in the core");
  }

  static void isReported(String structure, String address, String field, String command) throws Exception {
    long damaged = Long.decode(address) + Long.parseLong(Inspector.find(ask(structure, address), "offset (\\d+)  field " + field + " "));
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
  }
}
