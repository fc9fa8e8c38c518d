// since: 21
// modes: default
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;

/** java.lang.management knows only platform threads, but says which virtual thread a carrier waits for. */
public class CarrierInfo {
  static volatile boolean isSpinning;
  static volatile boolean mayEnd;

  public static void main(String[] args) throws InterruptedException {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Thread spinner = Thread.ofVirtual().name("spinner").start(() -> {
      while (!mayEnd) isSpinning = true;
    });
    while (!isSpinning) Thread.sleep(1);

    Check.equal(null, threads.getThreadInfo(spinner.threadId()));
    List<ThreadInfo> carriers = Arrays.stream(threads.dumpAllThreads(false, false))
        .filter(info -> info.getLockOwnerId() == spinner.threadId()).toList();
    Check.equal(1, carriers.size());
    Check.equal(Thread.State.WAITING, carriers.get(0).getThreadState());
    Check.equal("spinner", carriers.get(0).getLockOwnerName());
    Check.equal(System.identityHashCode(spinner), carriers.get(0).getLockInfo().getIdentityHashCode());
    Check.equal(null, threads.findDeadlockedThreads());
    mayEnd = true;
    spinner.join();
  }
}
