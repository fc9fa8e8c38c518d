/** Recursion and bit operations. */
public class Queens {
  static long place(int full, int columns, int rising, int falling) {
    if (columns == full) return 1;
    long solutions = 0;
    for (int free = full & ~(columns | rising | falling); free != 0; free &= free - 1) {
      int square = free & -free;
      solutions += place(full, columns | square, (rising | square) << 1, (falling | square) >> 1);
    }
    return solutions;
  }

  public static void main(String[] args) {
    Bench.measure(() -> place((1 << 10) - 1, 0, 0, 0));
  }
}
