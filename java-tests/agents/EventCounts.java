// modes: default
/** Calls, throws and catches fire exactly one event each, however the code runs. */
public class EventCounts {
  static final int ROUNDS = 6000;

  static class Work {
    int field = 1;

    int getter() { return field; }

    void empty() {}

    synchronized int divide(int by) { return 100 / by; }

    static int choose(int round) { return round % 3 == 0 ? 1 : 0; }

    static void fail(RuntimeException problem) { throw problem; }

    static void passOn(Work work, RuntimeException problem) {
      try {
        fail(problem);
      } finally {
        work.field = 1;
      }
    }

    static int run(RuntimeException problem) {
      Work work = new Work();
      int sum = 0;
      for (int round = 0; round < ROUNDS; round++) {
        work.empty();
        sum += work.getter() + choose(round);
        try {
          sum += work.divide(round < ROUNDS / 2 ? 1 : round % 2);
        } catch (ArithmeticException expected) {
          sum++;
        }
        try {
          if (round % 10 == 0) passOn(work, problem);
        } catch (IllegalStateException expected) {
          sum++;
        }
      }
      return sum;
    }

    public static void main(String[] args) {
      run(new IllegalStateException());
    }
  }

  public static void main(String[] args) throws Exception {
    int divisions = ROUNDS / 4;
    int failures = ROUNDS / 10;
    int entries = 3 + 4 * ROUNDS + 2 * failures;
    int unwinds = divisions + 2 * failures;
    String counts = "entries %d returns %d unwinds %d throws %d catches %d\n"
        .formatted(entries, entries - unwinds, unwinds, unwinds, unwinds);
    String agent = "-Xagent:" + System.getProperty("java.library.path") + "/counting_agent";
    String work = Work.class.getName();
    Check.contains(Launch.vm(agent, "-Xint", "-cp", Launch.CLASSES, work).prints(counts).err(), "compiled 0");
    for (String compiler : new String[] {"count=2,sync,verify", "count=0,sync,tier=1", "count=2,sync,stress-deopt"}) {
      Launch run = Launch.vm(agent, "-Xjit:" + compiler, "-cp", Launch.CLASSES, work).prints(counts);
      Check.contains(run.err(), compiler.contains("tier=1") ? "compiled 1" : "compiled 1 replaced 1 deoptimized 1");
    }
    // An agent that chooses no methods hears of all, whatever another chooses.
    Launch.vm(agent + "=all", "-Xagent:" + Launch.BUILD + "/hooks/examples/calls=Nothing", "-Xtrace:methods=Nothing",
        "-Xjit:count=20,sync", "-cp", Launch.CLASSES, work).prints(counts);

    // With no listener, the compiler leaves the calls of the events out.
    String dump = "-Xjit:count=0,sync,tier=1,dump=Work.passOn";
    Check.contains(Launch.vm(agent, dump, "-cp", Launch.CLASSES, work).err(), "kind=runtime");
    String bare = Launch.vm(dump, "-cp", Launch.CLASSES, work).err();
    Check.that(bare.contains("unwind") && !bare.contains("kind=runtime"), "a disabled event is absent: " + bare);
  }
}
