// modes: default jit
import java.util.concurrent.atomic.AtomicInteger;

// Each of two threads writes one variable and then reads the other, as in Dekker's algorithm. At least one of them must
// see the other's write, whatever lies between the write and the read.
public class VolatileOrder {
  static final int CELLS = 20_000;

  static final class Cell {
    volatile int first, second, other;
    int plain, seenByFirst, seenBySecond;
  }

  static int write(Cell cell, int shape, boolean isFirst) {
    if (isFirst) cell.first = 1;
    else cell.second = 1;
    if (shape == 1) cell.plain++;
    if (shape == 2) cell.other = 1;
    for (int i = 2; i < shape; i++) cell.plain += i;
    return isFirst ? cell.second : cell.first;
  }

  static final AtomicInteger arrivals = new AtomicInteger();

  static void run(Cell[] cells, boolean isFirst) {
    for (int i = 0; i < cells.length; i++) {
      // Meeting every few cells keeps the threads close enough to race. The wait is bounded, for a busy machine.
      if (i % 8 == 0) {
        arrivals.incrementAndGet();
        for (int spins = 0; arrivals.get() < i / 4 + 2 && spins < 2000; spins++) Thread.onSpinWait();
      }
      int seen = write(cells[i], i % 5, isFirst);
      if (isFirst) cells[i].seenByFirst = seen;
      else cells[i].seenBySecond = seen;
    }
  }

  public static void main(String[] args) throws Exception {
    for (int round = 0; round < 30; round++) {
      Cell[] cells = new Cell[CELLS];
      for (int i = 0; i < CELLS; i++) cells[i] = new Cell();
      arrivals.set(0);
      Thread second = new Thread(() -> run(cells, false));
      second.start();
      run(cells, true);
      second.join();
      for (Cell cell : cells) Check.that(cell.seenByFirst + cell.seenBySecond > 0, "a read passed a write");
    }
  }
}
