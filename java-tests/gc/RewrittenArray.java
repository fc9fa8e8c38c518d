// options: -Xmx256m -Xmn2m -XX:MaxGCPauseMillis=1 -Xgc:stressConcurrent -Xlog:gc:file=gc.log
// modes: default int
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A thread never stops rewriting a large array, and is throttled, while another allocates. Cards are cleaned beside the
 * program, markings still end, and no young object in the array is lost.
 */
public class RewrittenArray {
  static final int SLOTS_PER_CARD = 128;
  static final int CARDS = 20_000;
  static final int CARDS_PER_YOUNG_OBJECT = 50;

  record Stamp(int card, int pass) {}

  static final Object[] array = new Object[CARDS * SLOTS_PER_CARD];
  static volatile boolean isDone;
  static volatile int passes;
  static volatile Object sink;

  static void rewrite(Object old) {
    for (int pass = 0; !isDone; passes = ++pass) {
      for (int card = 0; card < CARDS; card++) array[card * SLOTS_PER_CARD] = old;
      for (int card = 0; card < CARDS; card += CARDS_PER_YOUNG_OBJECT) {
        int slot = card * SLOTS_PER_CARD + 1;
        if (pass != 0 && !(array[slot] instanceof Stamp s && s.card == card && s.pass == pass - 1))
          Runtime.getRuntime().halt(2);
        array[slot] = new Stamp(card, pass);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Object old = new Object();
    Object[] dying = {new Object()};
    WeakReference<Object> sign = new WeakReference<>(dying[0]);
    System.gc();
    Thread writer = new Thread(() -> rewrite(old));
    writer.start();
    while (passes == 0) Thread.yield();
    dying[0] = null;
    // Only a marking can clear the sign, because it is old.
    while (passes < 20 || !sign.refersTo(null) || !Files.readString(Path.of("gc.log")).contains("Dirty Card Threshold")) {
      for (int i = 0; i < 1000; i++) sink = new byte[1000];
      Thread.sleep(1);
    }
    isDone = true;
    writer.join();
  }
}
