// since: 21
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A virtual thread's frames are its own, whoever asks and whether or not it is mounted, and never its carrier's. */
public class VirtualTraces {
  static volatile boolean isSpinning, mayStop;

  static List<String> names(StackTraceElement[] trace) {
    return Arrays.stream(trace).map(StackTraceElement::getMethodName).toList();
  }

  static void checkOwn(List<String> names, String expected) {
    Check.that(names.contains(expected), expected + " is in " + names);
    Check.equal("run", names.getLast());
    Check.that(Stream.of("runContinuation", "enterSpecial", "doYield").noneMatch(names::contains), "only its own: " + names);
  }

  static void ownView(CompletableFuture<List<List<String>>> seen) {
    seen.complete(List.of(names(new Throwable().getStackTrace()), names(Thread.currentThread().getStackTrace()),
        StackWalker.getInstance().walk(frames -> frames.map(StackWalker.StackFrame::getMethodName).toList())));
  }

  static void spin() {
    isSpinning = true;
    while (!mayStop) Thread.onSpinWait();
  }

  static void parkHere() {
    LockSupport.park();
  }

  public static void main(String[] args) throws Exception {
    CompletableFuture<List<List<String>>> seen = new CompletableFuture<>();
    Thread thread = Thread.ofVirtual().name("traced").start(() -> {
      ownView(seen);
      spin();
      parkHere();
    });
    for (List<String> names : seen.get()) checkOwn(names, "ownView");

    Thread parked = Thread.ofPlatform().daemon().start(LockSupport::park);
    while (parked.getState() != Thread.State.WAITING) Thread.sleep(1);
    while (!isSpinning) Thread.sleep(1);
    checkOwn(names(thread.getStackTrace()), "spin");
    List<List<String>> platform = Thread.getAllStackTraces().values().stream().map(VirtualTraces::names).toList();
    Check.that(platform.stream().anyMatch(names -> names.contains("runContinuation")), "the carrier has its frames");
    Check.that(platform.stream().noneMatch(names -> names.contains("spin")), "but not the virtual thread's");

    Check.that(platform.stream().anyMatch(names -> names.contains("runWith")), "these traces keep hidden frames");
    Check.that(Arrays.stream(ManagementFactory.getThreadMXBean().dumpAllThreads(false, false))
        .anyMatch(info -> info.getLockOwnerId() == thread.threadId()), "the carrier waits for its virtual thread");

    mayStop = true;
    while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
    checkOwn(names(thread.getStackTrace()), "parkHere");
    Path dump = Path.of("threads.txt").toAbsolutePath();
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
    Check.contains(Files.readString(dump), "\"traced\" virtual");
    Check.contains(Files.readString(dump), " VirtualTraces.parkHere(");

    LockSupport.unpark(thread);
    thread.join();
    Check.equal(0, thread.getStackTrace().length);
  }
}
