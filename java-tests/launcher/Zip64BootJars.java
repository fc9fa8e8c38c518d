// modes: default
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;

/** A jar on the boot class path may keep its sizes and offsets in ZIP64's fields, as a streaming archiver does. */
public class Zip64BootJars {
  public static class Booted {
    public static void main(String[] args) {
      System.out.print(Booted.class.getClassLoader());
    }
  }

  static final String NAME = Booted.class.getName();

  /** One stored entry. Every field that ZIP64 can replace is all ones. */
  static byte[] archive(byte[] contents, long storedBytes, long directoryOffsetError) {
    byte[] name = (NAME + ".class").getBytes();
    CRC32 checksum = new CRC32();
    checksum.update(contents);
    ByteBuffer zip = ByteBuffer.allocate(contents.length + 1000).order(ByteOrder.LITTLE_ENDIAN);
    zip.putInt(0x04034b50).put(new byte[22]).putShort((short) name.length).putShort((short) 0).put(name).put(contents);
    int directory = zip.position();
    zip.putInt(0x02014b50).put(new byte[12]).putInt((int) checksum.getValue()).putInt(-1).putInt(-1);
    zip.putShort((short) name.length).putShort((short) 32).put(new byte[10]).putInt(-1).put(name);
    zip.putShort((short) 0xcafe).putShort((short) 0);
    zip.putShort((short) 1).putShort((short) 24).putLong(contents.length).putLong(storedBytes).putLong(0);
    int end = zip.position();
    zip.putInt(0x06064b50).putLong(44).put(new byte[12]).putLong(1).putLong(1).putLong(end - directory).putLong(directory + directoryOffsetError);
    zip.putInt(0x07064b50).putInt(0).putLong(end).putInt(1);
    zip.putInt(0x06054b50).putInt(0).putInt(-1).putInt(-1).putInt(-1).putShort((short) 0);
    return java.util.Arrays.copyOf(zip.array(), zip.position());
  }

  static Launch boot(String prefix, byte[] archive) throws Exception {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.write(prefix.getBytes());
    file.write(archive);
    Files.write(Path.of("boot.jar"), file.toByteArray());
    return Launch.vm("-Xbootclasspath/a:boot.jar", NAME);
  }

  public static void main(String[] args) throws Exception {
    byte[] contents;
    try (InputStream stream = Booted.class.getResourceAsStream(NAME + ".class")) {
      contents = stream.readAllBytes();
    }
    boot("#!/bin/sh\n", archive(contents, contents.length, 0)).prints("null");
    boot("", archive(contents, -8, 0)).fails(1, "it runs past the end of the file");
    boot("", archive(contents, contents.length, Long.MIN_VALUE)).fails(1, "Could not find or load main class");
  }
}
