// options: -Xjit:sync
// modes: default jit
/** A loop that had never repeated is compiled with no poll. When it does spin, a collection must still stop it. */
public class RetryLoopPolls {
  static volatile boolean isReady = true;
  static volatile int tries;

  static void awaitReady() {
    do tries++;
    while (!isReady);
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 100_000; i++) awaitReady();
    Check.equal(100_000, tries);
    isReady = false;
    Thread spinner = new Thread(RetryLoopPolls::awaitReady);
    spinner.start();
    while (tries < 101_000) Thread.onSpinWait();
    System.gc();
    Check.that(spinner.isAlive(), "the loop ended early");
    isReady = true;
    spinner.join();
  }
}
