/** Counted loops over an array. */
public class Sieve {
  static long countPrimes(int limit) {
    boolean[] composite = new boolean[limit];
    long count = 0;
    for (int candidate = 2; candidate < limit; candidate++) {
      if (composite[candidate]) continue;
      count++;
      for (int multiple = 2 * candidate; multiple < limit; multiple += candidate) composite[multiple] = true;
    }
    return count;
  }

  public static void main(String[] args) {
    Bench.measure(() -> countPrimes(200_000));
  }
}
