/** The decoder defers loads; the values must still be those of the moment of the load. */
public class FoldedOperands {
  static int calls;
  long wide = 1L << 40;
  String text = "field";

  String text() { return text; }

  static int collect(int value) {
    System.gc();
    return value;
  }

  static String join(Object first, int middle, Object last) { return first + "" + middle + last; }

  public static void main(String[] args) {
    int i = args.length;
    Check.equal(1, i++ + i++);
    Check.equal(2 + 7 + 7, i + (i = 7) + i);
    long n = 5;
    Check.equal(5L * 9, n * (n = 9));
    int[] cells = {0, 0, 0};
    i = 0;
    cells[i] = i = 2;
    Check.equal(new int[] {2, 0, 0}, cells);

    // A deferred reference must not be looked for on the stack, and a settled one must be.
    Object held = new StringBuilder("a");
    Check.equal("a3b", join(held, collect(3), held = "b"));
    Check.equal("b4b", join(held, collect(4), held));

    FoldedOperands object = new FoldedOperands();
    Check.equal((1L << 40) + 1, ++object.wide);
    Check.equal((1L << 40) + 1, object.wide--);
    for (FoldedOperands candidate : new FoldedOperands[] {object, object, null}) {
      if (candidate != null) Check.equal("field", candidate.text());
      else Check.thrown(NullPointerException.class, () -> candidate.text());
    }

    double nan = 0.0 / args.length;
    Check.that(!(nan < 1) && !(nan > 1) && !(nan <= 1) && !(nan >= 1) && nan != nan, "NaN is unordered");
    do calls++; while (calls < 200 || nan > 0);
    Check.equal(200, calls);
    Check.equal(Long.MIN_VALUE, (Long.MIN_VALUE + args.length) / -1);
    Check.equal(0, (Integer.MIN_VALUE + args.length) % -1);
    Check.equal(Integer.MAX_VALUE, (int) (1e10f + args.length));
    Check.equal(0L, (long) nan);
  }
}
