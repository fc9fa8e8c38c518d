// options: -Xmx64m
// timeout: 30
// modes: default int jit
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.ThreadInfo;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** java.lang.management. */
public class Beans {
  static final com.sun.management.ThreadMXBean THREADS =
      (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
  static Object sink;

  static void deadlockOfAMonitorAndALock() throws Exception {
    Object monitor = new Object();
    ReentrantLock lock = new ReentrantLock();
    Thread other = new Thread(() -> {
      synchronized (monitor) {
        lock.lock();
      }
    });
    Thread first = new Thread(() -> {
      lock.lock();
      other.start();
      while (!lock.hasQueuedThreads()) Thread.yield();
      synchronized (monitor) {
        sink = monitor;
      }
    }, "first");
    other.setDaemon(true);
    first.setDaemon(true);
    first.start();
    while (THREADS.findDeadlockedThreads() == null) Thread.sleep(1);
    Check.equal(2, THREADS.findDeadlockedThreads().length);
    Check.equal(null, THREADS.findMonitorDeadlockedThreads());

    ThreadInfo[] infos = THREADS.getThreadInfo(new long[] {first.getId(), other.getId()}, true, true);
    Check.equal(other.getId(), infos[0].getLockOwnerId());
    Check.equal(1, infos[0].getLockedSynchronizers().length);
    Check.equal("first", infos[1].getLockOwnerName());
    Check.equal(System.identityHashCode(monitor), infos[1].getLockedMonitors()[0].getIdentityHashCode());
  }

  static void notifications() throws Exception {
    BlockingQueue<Notification> heard = new LinkedBlockingQueue<>();
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      ((NotificationEmitter) collector).addNotificationListener((n, unused) -> heard.add(n), null, null);
    }
    System.gc();
    GarbageCollectionNotificationInfo info;
    do {
      info = GarbageCollectionNotificationInfo.from((CompositeData) heard.take().getUserData());
    } while (!info.getGcCause().equals("System.gc()"));
    Check.equal(ManagementFactory.getMemoryPoolMXBeans().size(), info.getGcInfo().getMemoryUsageAfterGc().size());

    BlockingQueue<Notification> crossings = new LinkedBlockingQueue<>();
    ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
        .addNotificationListener((n, unused) -> crossings.add(n), null, null);
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.isCollectionUsageThresholdSupported()) pool.setCollectionUsageThreshold(1);
    }
    System.gc();
    Check.equal("java.management.memory.collection.threshold.exceeded", crossings.take().getType());

    MemoryPoolMXBean outsideHeap = ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.NON_HEAP && pool.isUsageThresholdSupported())
        .findFirst().orElseThrow();
    outsideHeap.setUsageThreshold(1);
    System.gc();
    while (!crossings.take().getType().equals("java.management.memory.threshold.exceeded")) {}
    Check.that(outsideHeap.isUsageThresholdExceeded(), "a pool outside the heap has a threshold");
  }

  static void timesOfNewThreads() throws Exception {
    for (int i = 0; i < 50; i++) {
      Semaphore mayEnd = new Semaphore(0);
      Thread thread = new Thread(mayEnd::acquireUninterruptibly);
      thread.start();
      long early = THREADS.getThreadCpuTime(thread.getId());
      while (!mayEnd.hasQueuedThreads()) Thread.yield();
      long[] ids = {thread.getId(), Long.MAX_VALUE, thread.getId()};
      long[] later = THREADS.getThreadCpuTime(ids);
      Check.that(early >= 0 && early <= later[0] && early <= later[2], "a thread's time only rises");
      Check.equal(-1L, later[1]);
      ThreadInfo[] infos = THREADS.getThreadInfo(ids);
      Check.that(infos[1] == null && infos[2].getThreadId() == thread.getId(), "each id gets its own answer");
      mayEnd.release();
      thread.join();
    }
  }

  /** As a monitoring agent does; the attributes that are passed over are optional. */
  static void everyAttributeCanBeRead() throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
      for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
        String text = attribute.getName();
        if (text.contains("UsageThreshold") || text.equals("BootClassPath")) continue;
        server.getAttribute(name, text);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    sink = new byte[1 << 20];
    Check.that(THREADS.getCurrentThreadAllocatedBytes() - before >= 1 << 20, "allocation is counted");
    Check.that(ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xmx64m"), "the options are listed");
    HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    Check.equal(String.valueOf(64 << 20), options.getVMOption("MaxHeapSize").getValue());
    Check.thrown(IllegalArgumentException.class, () -> options.getVMOption("Bogus"));
    long self = Thread.currentThread().getId();
    Check.equal(-1L, THREADS.getThreadInfo(self).getWaitedTime());
    THREADS.setThreadContentionMonitoringEnabled(true);
    while (THREADS.getThreadInfo(self).getWaitedTime() == 0) Thread.sleep(1);
    deadlockOfAMonitorAndALock();
    timesOfNewThreads();
    notifications();
    everyAttributeCanBeRead();
  }
}
