// modes: default int
// options: -Xmx64m
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Permission;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import javax.management.Descriptor;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServer;
import javax.management.NotificationEmitter;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;

/** The pools as libraries of metrics find them, and the two beans for diagnosis. */
public class MemoryAndCommandBeans {
  static byte[] ballast;

  static void poolsHaveKnownNames() {
    List<String> names = new ArrayList<>(List.of("Eden Space", "Survivor Space", "Tenured Gen", "Metaspace"));
    if (ManagementFactory.getCompilationMXBean() != null) names.add("CodeCache");
    List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans();
    Check.equal(names.stream().sorted().toList(), pools.stream().map(MemoryPoolMXBean::getName).sorted().toList());
    Check.equal(64L << 20, pools.stream().filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> Math.max(0, pool.getUsage().getMax())).sum());
    List<GarbageCollectorMXBean> collectors = ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class).stream()
        .sorted(Comparator.comparing(GarbageCollectorMXBean::getName)).toList();
    Check.equal(List.of("Copy [Eden Space, Survivor Space]", "MarkSweepCompact [Eden Space, Survivor Space, Tenured Gen]"),
        collectors.stream().map(each -> each.getName() + " " + Arrays.toString(each.getMemoryPoolNames())).toList());
    System.gc();
    Check.that((int) collectors.get(1).getLastGcInfo().get("GcThreadCount") > 0, "some thread collected");
    Check.that(collectors.get(1).getLastGcInfo().getMemoryUsageAfterGc().get("Tenured Gen").getUsed() > 0, "something survived");
  }

  static void thresholdsRiseAndFall() throws Exception {
    MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getName().equals("Tenured Gen")).findAny().orElseThrow();
    Semaphore notices = new Semaphore(0);
    ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((n, h) -> notices.release(), null, null);
    ballast = new byte[30 << 20];
    old.setUsageThreshold(20 << 20);
    notices.acquire();
    old.setCollectionUsageThreshold(20 << 20);
    System.gc();
    notices.acquire();
    Check.that(old.isUsageThresholdExceeded() && old.isCollectionUsageThresholdExceeded(), "both are exceeded");
    ballast = null;
    System.gc();
    while (old.isUsageThresholdExceeded() || old.isCollectionUsageThresholdExceeded()) Thread.yield();
    Check.equal(List.of(1L, 1L), List.of(old.getUsageThresholdCount(), old.getCollectionUsageThresholdCount()));
  }

  static void commandsAreOperations() throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName("com.sun.management:type=DiagnosticCommand");
    String[] signature = {String[].class.getName()};
    Check.contains((String) server.invoke(name, "threadPrint", new Object[] {new String[] {"-l"}}, signature), "ownable");
    Check.contains((String) server.invoke(name, "vmVersion", null, null), "JDK");
    Check.equal(IllegalArgumentException.class, Check.thrown(RuntimeMBeanException.class,
        () -> server.invoke(name, "threadPrint", new Object[] {new String[] {"-x"}}, signature)).getCause().getClass());

    List<MBeanOperationInfo> operations = List.of(server.getMBeanInfo(name).getOperations());
    Check.that(operations.stream().noneMatch(each -> each.getName().matches("gcHeapDump|dumpSystem|managementagent.*")),
        "a remote client can neither take dumps nor open servers");
    Descriptor print = operations.stream().filter(each -> each.getName().equals("threadPrint")).findAny().get().getDescriptor();
    Descriptor locks = (Descriptor) ((Descriptor) print.getFieldValue("dcmd.arguments")).getFieldValue("-l");
    Check.equal(new Object[] {"BOOLEAN", true}, locks.getFieldValues("dcmd.arg.type", "dcmd.arg.isOption"));
  }

  static void dumpsHeap() throws Exception {
    HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    String name = "it's 100%p.hprof";
    bean.dumpHeap(name, true);
    Check.that(Files.size(Path.of(name)) > 1000, "the name is taken as it is");
    Check.contains(Check.thrown(IOException.class, () -> bean.dumpHeap(name, false)).getMessage(), "File exists");
  }

  static String run(String operation, String... arguments) throws Exception {
    return (String) ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
        operation, arguments.length == 0 ? null : new Object[] {arguments},
        arguments.length == 0 ? null : new String[] {String[].class.getName()});
  }

  /** Opening a pipe waits for its reader. */
  static void collectsWhileProfilerWaits() throws Exception {
    Launch.of(new ProcessBuilder("mkfifo", "pipe")).prints("");
    FutureTask<String> start = new FutureTask<>(() -> run("profilerStart", "file=pipe"));
    Thread starter = new Thread(start);
    starter.start();
    while (!Arrays.toString(starter.getStackTrace()).contains("executeDiagnosticCommand")) Thread.yield();
    System.gc();
    try (var reader = new FileInputStream("pipe")) {
      Check.contains(start.get(), "Started");
      Check.contains(run("profilerStop"), "samples");
      reader.transferTo(OutputStream.nullOutputStream()); // this ends only once the profiler has closed the pipe
    }
  }

  /** The caller has the permission that the command declares, and the command's own code is stopped. */
  @SuppressWarnings("removal")
  static void tellsFailureFromDenial() {
    System.setSecurityManager(new SecurityManager() {
      @Override public void checkPermission(Permission permission) {}
      @Override public void checkPropertiesAccess() { throw new SecurityException("not these"); }
    });
    Throwable failure = Check.thrown(RuntimeMBeanException.class, () -> run("vmSystemProperties")).getCause();
    Check.equal(IllegalArgumentException.class, failure.getClass());
    Check.equal("not these", failure.getCause().getMessage());
  }

  public static void main(String[] args) throws Exception {
    poolsHaveKnownNames();
    thresholdsRiseAndFall();
    commandsAreOperations();
    dumpsHeap();
    collectsWhileProfilerWaits();
    if (Check.RELEASE == 17) tellsFailureFromDenial(); // later releases need an option to allow a manager
  }
}
