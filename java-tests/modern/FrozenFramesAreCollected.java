// extra-modes: concurrent
// since: 21
// options: -Djdk.trackAllThreads=false
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;

/** A parked virtual thread keeps its objects and classes alive, and only for as long as it is reachable itself. */
public class FrozenFramesAreCollected {
  public static class Guest implements Runnable {
    static int work(int round, boolean parks) {
      if (parks) LockSupport.park();
      return round + 1;
    }

    @Override
    public void run() {
      int sum = 0;
      for (int i = 0; i < 200_000; i++) sum += work(i, i == 199_999);
      Thread.currentThread().setName("sum " + sum);
    }
  }

  static class Host extends ClassLoader {
    Runnable newGuest() throws Exception {
      try (InputStream in = getSystemResourceAsStream("FrozenFramesAreCollected$Guest.class")) {
        byte[] bytes = in.readAllBytes();
        return (Runnable) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
      }
    }
  }

  static WeakReference<Host> host;
  static Runnable handedOver;

  static Runnable takeGuest() {
    Runnable guest = handedOver;
    handedOver = null;
    return guest;
  }

  // Only the thread's frames refer to the guest's class.
  static Thread parkGuest() throws Exception {
    Host loader = new Host();
    host = new WeakReference<>(loader);
    handedOver = loader.newGuest();
    Thread thread = Thread.startVirtualThread(() -> takeGuest().run());
    while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
    return thread;
  }

  static boolean isHostCollected(int tries) throws InterruptedException {
    for (int i = 0; i < tries && !host.refersTo(null); i++) {
      System.gc();
      Thread.sleep(10);
    }
    return host.refersTo(null);
  }

  public static void main(String[] args) throws Exception {
    Thread thread = parkGuest();
    Check.that(!isHostCollected(3), "the frames keep their loader");
    LockSupport.unpark(thread);
    thread.join();
    Check.equal("sum " + (int) (200_000L * 200_001 / 2), thread.getName());
    Check.that(isHostCollected(500), "an ended thread keeps nothing");

    parkGuest();
    Check.that(isHostCollected(500), "an unreachable thread keeps nothing");
  }
}
