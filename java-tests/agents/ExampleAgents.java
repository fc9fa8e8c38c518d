// modes: default
// other-jdks: slow
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The agents of hooks/examples, and the one in docs/hooks.md. */
public class ExampleAgents {
  public static class Subject {
    static final int ROUNDS = 400_000;
    static Object kept;

    static void small() { kept = new byte[16]; }

    static void large() { kept = new long[10]; }

    static void blocked() {
      synchronized (Subject.class) {
        kept = null;
      }
    }

    public static void main(String[] args) throws Exception {
      // Together they take 128 bytes, a rhythm that a sampler with a fixed stride would fall in with.
      for (int i = 0; i < ROUNDS; i++) {
        small();
        large();
      }
      Thread other = new Thread(Subject::blocked);
      synchronized (Subject.class) {
        other.start();
        while (other.getState() != Thread.State.BLOCKED) Thread.sleep(1);
      }
      other.join();
      try {
        Integer.parseInt("x");
      } catch (NumberFormatException expected) {
        System.out.println("done");
      }
    }
  }

  static String report(String... options) throws Exception {
    ProcessBuilder builder = Launch.builder(options);
    builder.command().replaceAll(word -> word.replace("-Xagent:", "-Xagent:" + Launch.BUILD + "/hooks/examples/"));
    builder.command().addAll(java.util.List.of("-cp", Launch.CLASSES, Subject.class.getName()));
    return Launch.of(builder).prints("done\n").err();
  }

  static long amount(String report, String method, String className) {
    Matcher row = Pattern.compile("(\\d+)  ExampleAgents\\$Subject\\." + method + "\\(ExampleAgents.java:\\d+\\) "
        + Pattern.quote(className) + "\n").matcher(report);
    Check.that(row.find(), method + " is in " + report);
    return Long.parseLong(row.group(1));
  }

  public static void main(String[] args) throws Exception {
    // Some 3,000 and 9,000 samples, so a tenth is over five standard deviations.
    for (String mode : new String[] {"-Xint", "-Xjit:count=1,sync"}) {
      String sampled = report("-Xagent:allocations=4096", mode);
      Check.that(Math.abs(amount(sampled, "small", "[B") / 32.0 / Subject.ROUNDS - 1) < 0.1, sampled);
      Check.that(Math.abs(amount(sampled, "large", "[J") / 96.0 / Subject.ROUNDS - 1) < 0.1, sampled);
    }
    Check.equal(32L * Subject.ROUNDS, amount(report("-Xagent:allocations=0", "-Xcheck:gc"), "small", "[B"));

    String together = report("-Xagent:calls=ExampleAgents", "-Xagent:contention", "-verbose:hooks");
    Check.equal((long) Subject.ROUNDS, amount(together, "large", ""));
    Check.that(amount(together, "blocked", "java.lang.Class") > 0, together);
    Check.that(Pattern.compile("MethodEntered +2 +80000\\d .*calls.c:\\d+").matcher(together).find(), together);

    String first = report("-Xagent:first=hello");
    Check.contains(first, "loaded with 'hello'\n");
    Check.contains(first, "java.lang.NumberFormatException at java.lang.Integer.parseInt:");
    Check.contains(first, "agent 2 is done\n");
  }
}
