/** Floating point on short-lived immutable objects. */
public class Orbits {
  record Vector(double x, double y) {
    Vector plus(Vector other) { return new Vector(x + other.x, y + other.y); }
    Vector times(double factor) { return new Vector(x * factor, y * factor); }
    double length() { return Math.sqrt(x * x + y * y); }
  }

  static long fly(int steps) {
    Vector position = new Vector(1, 0);
    Vector velocity = new Vector(0, 1.1);
    for (int step = 0; step < steps; step++) {
      double distance = position.length();
      velocity = velocity.plus(position.times(-0.001 / (distance * distance * distance)));
      position = position.plus(velocity.times(0.001));
    }
    return Double.doubleToLongBits(position.x());
  }

  public static void main(String[] args) {
    Bench.measure(() -> fly(50_000));
  }
}
