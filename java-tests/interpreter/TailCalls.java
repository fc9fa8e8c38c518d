// options: -Xss128k
/** Each handler must jump to the next. One that called it would use up this small stack within the loop. */
public class TailCalls {
  interface Shape { int sides(); }
  static class Square implements Shape {
    volatile long area;
    public int sides() { return 4; }
    synchronized boolean grow() { return ++area > 0; }
  }

  static Object latest;

  static long everything(Shape shape, Square square, int round) {
    int[][] grid = new int[2][2];
    Object[] objects = {shape, "text", Square.class};
    Shape[] shapes = {shape};
    byte[] bytes = {(byte) round};
    double real = round % 7.5 + (float) round / 3;
    long total = grid[1][round & 1]++ + square.area++ + bytes[0] + (long) real + objects.length;
    synchronized (square) { total += square.grow() ? shapes[0].sides() : square.sides(); }
    if (objects[round & 1] instanceof Shape found) total += found.sides();
    switch (round & 3) { case 0 -> total++; case 1 -> total <<= 1; case 2 -> total /= 3; default -> total = -total; }
    switch (round) { case 10 -> total++; case 1000 -> total--; default -> latest = new Object(); }
    return total + System.identityHashCode(null) + "ab".length();
  }

  public static void main(String[] args) {
    Square square = new Square();
    Shape lambda = () -> 3;
    int caught = 0;
    for (int round = 0; round < 50_000; round++) {
      everything(round % 2 == 0 ? square : lambda, square, round);
      try {
        Square missing = round % 8 == 0 ? null : square;
        missing.area += 0 / (round % 4);
      } catch (NullPointerException | ArithmeticException e) {
        caught++;
      }
    }
    Check.equal(100_000L, square.area);
    Check.equal(12_500, caught);
  }
}
