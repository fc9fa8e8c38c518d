import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;

/** Unmaps memory, from another thread, while a generated loop reads it. The loop must end with an exception. */
public final class ClosingScope {
  public interface Scan {
    int run(ByteBuffer buffer, int passes);
  }

  private ClosingScope() {}

  public static void interrupt(Scan scan) throws IOException, InterruptedException {
    Path file = Files.createTempFile("fuzz", null);
    ResourceScope scope = ResourceScope.newSharedScope();
    ByteBuffer buffer = MemorySegment.mapFile(file, 0, 64, FileChannel.MapMode.READ_WRITE, scope).asByteBuffer();
    Files.delete(file);
    for (int i = 0; i < 200; i++) scan.run(buffer, 2);
    Thread closer = new Thread(() -> closeSoon(scope));
    closer.start();
    try {
      while (true) scan.run(buffer, Integer.MAX_VALUE);
    } finally {
      closer.join();
    }
  }

  private static void closeSoon(ResourceScope scope) {
    while (scope.isAlive()) {
      LockSupport.parkNanos(2_000_000);
      try {
        scope.close();
      } catch (IllegalStateException inUse) {
        // The specification lets a close fail while another thread is in an access.
      }
    }
  }
}
