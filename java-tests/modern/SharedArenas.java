// since: 25
// modes: default jit
import java.lang.foreign.*;
import java.util.concurrent.*;

/** Closing a shared arena ends the loops over its memory, and disturbs no loop over another arena's. */
public class SharedArenas {
  // Large enough that the C library gives the memory back to the system.
  static final int BYTES = 40 << 20;

  static long sum(MemorySegment segment, long bytes) {
    long sum = 0;
    for (long at = 0; at < bytes; at += 64) sum += segment.get(ValueLayout.JAVA_INT, at);
    return sum;
  }

  static Future<?> repeatUntilClosed(CountDownLatch started, Runnable access) {
    FutureTask<?> task = new FutureTask<>(() -> Check.thrown(IllegalStateException.class, () -> {
      for (access.run(), started.countDown();; access.run()) {}
    }));
    new Thread(task).start();
    return task;
  }

  public static void main(String[] args) throws Exception {
    Arena other = Arena.ofShared();
    MemorySegment small = other.allocate(4096);
    for (int i = 0; i < 10_000; i++) sum(small, 4096);
    Future<?> bystander = repeatUntilClosed(new CountDownLatch(1), () -> sum(small, 4096));
    for (int round = 0; round < 8; round++) {
      Arena arena = Arena.ofShared();
      MemorySegment segment = arena.allocate(BYTES);
      CountDownLatch started = new CountDownLatch(2);
      Future<?> reader = repeatUntilClosed(started, () -> sum(segment, BYTES));
      Future<?> writer = repeatUntilClosed(started, () -> segment.fill((byte) 1));
      started.await();
      arena.close();
      reader.get();
      writer.get();
    }
    Check.that(!bystander.isDone(), "the other arena is still in use");
    other.close();
    bystander.get();
  }
}
