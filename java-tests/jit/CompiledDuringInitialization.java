// options: -Xjit:sync
// modes: default
import java.util.concurrent.CountDownLatch;

/** Code compiled while a class initialises runs on another thread, which must see what the initialiser went on to write. */
public class CompiledDuringInitialization {
  static final CountDownLatch compiled = new CountDownLatch(1);
  static int noise;

  static class Slow {
    static int value;

    static {
      for (int i = 0; i < 3000; i++) readLate(50, 10);
      compiled.countDown();
      try {
        Thread.sleep(30);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      value = 42;
    }
  }

  static int readLate(int count, int first) {
    int seen = 0;
    for (int i = 0; i < count; i++) {
      if (i >= first) seen = Slow.value;
      else noise = noise * 31 + i;
      if (i % 3 == 0) noise++;
    }
    return seen;
  }

  public static void main(String[] args) throws Exception {
    new Thread(() -> Check.equal(42, Slow.value)).start();
    compiled.await();
    Check.equal(42, readLate(200_000_000, 199_999_999));
  }
}
