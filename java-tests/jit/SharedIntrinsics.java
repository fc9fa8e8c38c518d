// modes: default
/** An odd call of an intrinsic in a shared method costs only the compiled method that made it its speculation. */
public class SharedIntrinsics {
  static int shared(int a, int b) {
    return Math.addExact(a, b);
  }

  static int first(int a) { return shared(a, a); }

  static int second(int a) { return shared(a, a); }

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      String log = Launch.vm("-Xjit:sync,verbose", "-XX:CompileCommand=exclude,SharedIntrinsics::main", "-cp",
          Launch.CLASSES, "SharedIntrinsics", "run").err();
      // Each fails its own guard, and only once.
      Check.equal(2L, log.lines().filter(line -> line.contains("SharedIntrinsics") && line.contains("intrinsic")).count());
      return;
    }
    for (int round = 0; round < 4; round++) {
      for (int i = 0; i < 20_000; i++) Check.equal(2 * i, round % 2 == 0 ? first(i) : second(i));
      try {
        Check.that(false, "it overflows, and is not " + (round % 2 == 0 ? first(1 << 30) : second(1 << 30)));
      } catch (ArithmeticException expected) {
        Check.equal("integer overflow", expected.getMessage());
      }
    }
  }
}
