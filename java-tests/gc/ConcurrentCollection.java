// modes: default int jit
// options: -Xmx96m -XX:MaxGCPauseMillis=1 -XX:+ExplicitGCInvokesConcurrent -Xcheck:gc:abort -Xlog:gc:file=gc.log
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Threads move old objects between old arrays, by every kind of store, while concurrent collections run. */
public class ConcurrentCollection {
  static final int LENGTH = 20_000;
  static volatile boolean isDone;

  record Cell(int[] value) {}

  static class Unloadable {}

  /** Each cell is in one slot, so a cell that a move hides from the marker is lost. */
  static void shuffle() {
    Cell[] cells = new Cell[LENGTH];
    Arrays.setAll(cells, i -> new Cell(new int[] {i}));
    AtomicReferenceArray<Cell> spare = new AtomicReferenceArray<>(1);
    spare.set(0, new Cell(new int[] {LENGTH}));
    for (int step = 0; !isDone; step++) {
      int near = step % 2000;
      int far = LENGTH - 1 - near;
      Cell taken = cells[far];
      System.arraycopy(cells, near, cells, near + 1, far - near);
      cells[near] = spare.getAndSet(0, taken);
      if (step % 500 == 0) cells = cells.clone();
    }
    long sum = spare.get(0).value[0];
    for (Cell cell : cells) sum += cell.value[0];
    Check.equal((long) LENGTH * (LENGTH + 1) / 2, sum);
  }

  static Reference<Class<?>> defineAndDrop() throws Exception {
    byte[] bytes = ConcurrentCollection.class.getResourceAsStream("ConcurrentCollection$Unloadable.class").readAllBytes();
    return new WeakReference<>(MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass());
  }

  public static void main(String[] args) throws Exception {
    Object[] ballast = new Object[100_000];
    Arrays.setAll(ballast, i -> new int[0]);
    System.gc();
    var shuffling = new FutureTask<Void>(ConcurrentCollection::shuffle, null);
    new Thread(shuffling).start();
    Reference<Class<?>> dropped = defineAndDrop();
    for (int i = 0; i < 6; i++) System.gc();
    isDone = true;
    shuffling.get();
    Check.equal(null, dropped.get());
    Check.contains(Files.readString(Path.of("gc.log")), "Concurrent");
    Reference.reachabilityFence(ballast);
  }
}
