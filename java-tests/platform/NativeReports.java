// modes: default
/** -verbose:memory, -verbose:locks and -Xcheck:memory. */
public class NativeReports {
  public static class Leaker {
    static long leak(sun.misc.Unsafe unsafe) {
      return unsafe.allocateMemory(1_000_000);
    }

    public static void main(String[] args) throws Exception {
      sun.misc.Unsafe unsafe = Dumps.unsafe();
      long last = 0;
      for (int i = 0; i < 3; i++) last = leak(unsafe);
      if (args.length > 0) unsafe.putByte(last + 1_000_000, (byte) 0);
      unsafe.freeMemory(last);
      System.gc();
    }
  }

  public static void main(String[] args) throws Exception {
    String report = Launch.vm("-verbose:memory", "-verbose:locks", "-Xjit:count=1,sync", "-cp", Launch.CLASSES, "NativeReports$Leaker").prints("").err();
    Inspector.find(report, "\nunsafe +200\\d{4} +2 ");
    Inspector.find(report, "\ncompiler +[1-9]");
    for (String category : new String[] {"classes", "java heap", "collector", "threads", "compiled code"})
      Inspector.find(report, "\n" + category + " +\\d+ +\\d+ +[1-9]\\d* +[1-9]");
    Inspector.find(report, "\nsymbol table +[1-9]");

    report = Launch.vm("-Xcheck:memory", "-cp", Launch.CLASSES, "NativeReports$Leaker").prints("").err();
    Inspector.find(report, " 2000000 +2  unsafe +NativeReports.Leaker.leak.* line 6\n");
    Inspector.find(report, " collector +gc::\\S+\\+0x");
    Launch.vm("-Xcheck:memory", "-Xdump:none", "-cp", Launch.CLASSES, "NativeReports$Leaker", "overrun")
        .fails(128 + 6, "was written past its end, at offset 1000000\n  its category is unsafe, and it was allocated by NativeReports$Leaker.leak");
  }
}
