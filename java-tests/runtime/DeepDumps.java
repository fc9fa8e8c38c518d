// options: -Xmx256m
// modes: default
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;

/** A dump of more frames, of classes that could be unloaded, than a thread can hold handles. */
public class DeepDumps {
  static final int THREADS = 11;
  static final int DEPTH = 100_000;

  public static class Diver implements Consumer<Phaser> {
    static void descend(int levels, Phaser bottom) {
      if (levels > 0) {
        descend(levels - 1, bottom);
        return;
      }
      bottom.arriveAndAwaitAdvance();
      bottom.arriveAndAwaitAdvance();
    }

    @Override
    public void accept(Phaser bottom) {
      descend(DEPTH, bottom);
    }
  }

  @SuppressWarnings("unchecked")
  public static void main(String[] args) throws Exception {
    URL[] classes = {DeepDumps.class.getProtectionDomain().getCodeSource().getLocation()};
    Class<?> type = new URLClassLoader(classes, null).loadClass("DeepDumps$Diver");
    Consumer<Phaser> diver = (Consumer<Phaser>) type.getConstructor().newInstance();
    Phaser bottom = new Phaser(THREADS + 1);
    for (int i = 0; i < THREADS; i++) new Thread(null, () -> diver.accept(bottom), "diver", 32 << 20).start();
    bottom.arriveAndAwaitAdvance();
    long whole = Thread.getAllStackTraces().values().stream().filter(trace -> trace.length > DEPTH).count();
    bottom.arrive();
    Check.equal((long) THREADS, whole);
  }
}
