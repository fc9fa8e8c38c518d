// modes: default
import java.nio.file.Files;
import java.nio.file.Path;

/** A full collection in a pause of a concurrent collection is logged as a collection of its own. */
public class EscalatedStep {
  static final Path LOG = Path.of("gc.log");
  static final String FULL = " Pause Full (Concurrent GC)";

  public static class Program {
    static Object[] kept = new Object[2000];

    // Every third scavenge fails, and this goes on until that hits the scavenge before an evacuation.
    public static void main(String[] args) throws Exception {
      while (!Files.readString(LOG).contains(FULL)) {
        for (int i = 0; i < kept.length; i++) kept[i] = new byte[500];
        System.gc();
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Launch.vm("-Xmx64m", "-Xgc:stressConcurrent,fvtest=forceScavengerBackout", "-XX:+ExplicitGCInvokesConcurrent",
        "-Xlog:gc*:file=" + LOG + ":none:filecount=0", "-cp", Launch.CLASSES, Program.class.getName()).prints("");
    String log = Files.readString(LOG);
    String number = Inspector.find(log, "(GC\\(\\d+\\))\\Q" + FULL);
    for (String line : new String[] {FULL + "\n", " Tenured: ", " User="}) Check.contains(log, number + line);
    Check.that(!log.contains(number + " Concurrent Mark Cycle"), "it has a number of its own");
  }
}
