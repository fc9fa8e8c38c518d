// options: --add-modules=jdk.incubator.foreign -Xjit:sync
// javac: --add-modules=jdk.incubator.foreign
// modes: default
// until: 17
import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.IntSupplier;
import jdk.incubator.foreign.MemoryAccess;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;

/** Closing a shared scope ends a compiled loop over its memory, and disturbs no loop over another scope's. */
public class SharedScopes {
  // Large enough that the C library gives the memory back to the system.
  static final int BYTES = 48 << 20;

  static int sum(MemorySegment segment) {
    int sum = 0;
    for (int at = 0; at < BYTES; at += 4) sum += MemoryAccess.getIntAtOffset(segment, at);
    return sum;
  }

  static int sum(ByteBuffer buffer) {
    int sum = 0;
    for (int at = 0; at < BYTES; at += 4) sum += buffer.getInt(at);
    return sum;
  }

  static FutureTask<Throwable> readUntilClosed(IntSupplier sum) throws InterruptedException {
    CountDownLatch isHot = new CountDownLatch(3);
    FutureTask<Throwable> reader = new FutureTask<>(() -> Check.thrown(IllegalStateException.class, () -> {
      while (sum.getAsInt() == 0) isHot.countDown();
    }));
    new Thread(reader).start();
    isHot.await();
    return reader;
  }

  @SuppressWarnings("removal")
  static void closeBesideSuspendedAccess() throws InterruptedException {
    MemorySegment other = MemorySegment.allocateNative(1 << 20, ResourceScope.newSharedScope());
    Thread filler = new Thread(() -> {
      while (!Thread.interrupted()) other.fill((byte) 1);
    });
    filler.start();
    for (int i = 0; i < 20; i++) {
      filler.suspend();
      ResourceScope.newSharedScope().close();
      filler.resume();
      Thread.sleep(1);
    }
    filler.interrupt();
    filler.join();
  }

  public static void main(String[] args) throws Exception {
    closeBesideSuspendedAccess();
    MemorySegment first = MemorySegment.allocateNative(BYTES, ResourceScope.newSharedScope());
    MemorySegment second = MemorySegment.allocateNative(BYTES, ResourceScope.newSharedScope());
    ByteBuffer view = second.asByteBuffer();
    FutureTask<Throwable> throughSegment = readUntilClosed(() -> sum(first));
    for (int i = 0; i < 20; i++) ResourceScope.newSharedScope().close();
    Check.that(!throughSegment.isDone(), "other scopes close beside the loop");
    first.scope().close();
    throughSegment.get();

    FutureTask<Throwable> throughBuffer = readUntilClosed(() -> sum(view));
    second.scope().close();
    throughBuffer.get();
  }
}
