// modes: default int jit
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** An access to a mapped file that has been cut off throws at once, in every tier: the next statement does not run. */
public class TruncatedMappings {
  static final int SIZE = 1 << 14;
  static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
  static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(64);
  static final byte[] COPY = new byte[100];
  static final int[] SWAPPED = new int[100];
  static final CRC32C CHECKSUM = new CRC32C();
  static long result;

  static long sum(ByteBuffer buffer) {
    long sum = 0;
    for (int at = 0; at < 256; at += 8) sum += buffer.getLong(at) + buffer.get(at);
    return sum;
  }

  static final List<Consumer<ByteBuffer>> ACCESSES =
      List.of(
          buffer -> result = buffer.get(5),
          buffer -> result = sum(buffer),
          buffer -> result = (int) INTS.getAndAdd(buffer, 8, 0),
          buffer -> result = INTS.compareAndSet(buffer, 8, 1, 2) ? 1 : 0,
          buffer -> result = buffer.putInt(4096, 0).capacity(),
          buffer -> result = buffer.get(0, COPY).capacity(),
          buffer -> result = buffer.put(0, COPY).capacity(),
          buffer -> result = buffer.asIntBuffer().get(SWAPPED).capacity(),
          buffer -> result = buffer.slice(0, 64).mismatch(ZEROS),
          buffer -> {
            CHECKSUM.update(buffer.slice(0, 200));
            result = 0;
          });

  public static void main(String[] args) throws Exception {
    try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
      MappedByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
      for (Consumer<ByteBuffer> access : ACCESSES) {
        for (int calls : new int[] {1, 500, 20_000}) {
          file.setLength(SIZE);
          for (int i = 0; i < calls; i++) access.accept(buffer);
          file.setLength(0);
          result = Long.MIN_VALUE;
          Check.thrown(InternalError.class, () -> access.accept(buffer));
          Check.equal(Long.MIN_VALUE, result);
        }
      }
      file.write(new byte[] {42});
      Check.equal((byte) 42, buffer.get(0));
    }
  }
}
