// since: 25
// modes: default
import java.lang.foreign.*;

/** A loop over a shared arena loses one speculation, and only in its own method. */
public class SharedArenaSpeculation {
  static long first(MemorySegment segment) {
    long sum = 0;
    for (long i = 0; i < 100; i++) sum += segment.getAtIndex(ValueLayout.JAVA_INT, i);
    return sum;
  }

  static long second(MemorySegment segment) {
    long sum = 0;
    for (long i = 0; i < 100; i++) sum -= segment.getAtIndex(ValueLayout.JAVA_INT, i);
    return sum;
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      MemorySegment shared = Arena.ofShared().allocate(400, 4);
      for (int i = 0; i < 5000; i++) first(shared);
      for (int i = 0; i < 5000; i++) second(shared);
      return;
    }
    String log = Launch.vm("-Xjit:sync,verbose,exclude=main", "-cp", Launch.CLASSES, "SharedArenaSpeculation", "run").err();
    for (String method : new String[] {"first", "second"}) {
      Check.that(log.lines().anyMatch(line -> line.contains("." + method + "(") && line.endsWith("shared-session")), log);
    }
    Check.that(log.lines().noneMatch(line -> line.contains("SharedArenaSpeculation") && line.endsWith("hoisted")), log);
  }
}
