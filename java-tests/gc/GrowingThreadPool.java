// options: -Xmn64m -Xlog:gc:file=gc.log
// modes: default
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;

/** Many new threads cause a scavenge before the nursery is full, so that no scavenge meets them all at once. */
public class GrowingThreadPool {
  static final Semaphore finish = new Semaphore(0);

  static void start(int count) {
    for (int i = 0; i < count; i++) new Thread(finish::acquireUninterruptibly).start();
  }

  public static void main(String[] args) throws Exception {
    try {
      WeakReference<Object> sign = new WeakReference<>(new Object());
      start(100);
      Check.that(sign.get() != null, "a few threads cause no collection");
      start(500);
      Check.equal(null, sign.get());
      Check.contains(Files.readString(Path.of("gc.log")), "Pause Young (Thread Count Threshold)");
    } finally {
      finish.release(600);
    }
  }
}
