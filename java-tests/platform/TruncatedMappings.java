// modes: default int jit
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;

/** An access to a mapped file that has been cut off throws, at once or soon after. */
public class TruncatedMappings {
  static final int SIZE = 1 << 16;

  static void throwsSoon(Runnable access) {
    Check.thrown(InternalError.class, () -> {
      access.run();
      Thread.sleep(1);
    });
  }

  static long sum(MappedByteBuffer buffer) {
    long sum = 0;
    for (int at = 0; at < SIZE; at += 8) sum += buffer.getLong(at) + buffer.get(at);
    return sum;
  }

  public static void main(String[] args) throws Exception {
    try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
      MappedByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
      for (int round = 0; round < 100; round++) Check.equal(0L, sum(buffer));
      file.setLength(0);
      throwsSoon(() -> buffer.get(5));
      throwsSoon(() -> buffer.putInt(4096, 1));
      throwsSoon(() -> sum(buffer));
      for (int bytes : new int[] {7, 100, 1000, SIZE}) {
        throwsSoon(() -> buffer.get(0, new byte[bytes]));
        throwsSoon(() -> buffer.put(0, new byte[bytes]));
      }
      file.write(new byte[] {42});
      Check.equal((byte) 42, buffer.get(0));
    }
  }
}
