// A step goes on across the unmounting of a virtual thread, whose frames are compiled and move between carriers.
// since: 21
// modes: default
import com.sun.jdi.request.StepRequest;

public class DebuggingVirtualThreads {
  static final String SOURCE = """
      public class Program {
        static volatile boolean isWarm;

        static int nap(int n) throws InterruptedException {
          if (isWarm) {
            Thread.sleep(1); //sleep
          }
          return n; //awake
        }
        static int work(int n) throws InterruptedException {
          int extra = 1;
          int result = nap(n); //call
          return result + extra; //sum
        }
        public static void main(String[] args) throws Exception {
          Thread.startVirtualThread(() -> {
            try {
              for (int i = 0; i < 5000; i++) work(i);
              isWarm = true;
              System.out.println(work(2));
            } catch (InterruptedException e) {
              throw new AssertionError(e);
            }
          }).join();
        }
      }
      """;

  public static void main(String[] args) throws Exception {
    Debuggee.compile(SOURCE);
    for (String option : new String[] {"-Xint", "-Xjit:count=20,sync,verify"}) {
      try (Debuggee debuggee = new Debuggee(option)) {
        debuggee.runTo("sleep");
        Check.that(debuggee.thread.isVirtual(), "the thread is virtual");
        debuggee.setLocal(1, "extra", debuggee.vm.mirrorOf(40));
        debuggee.step(StepRequest.STEP_OVER, "awake");
        debuggee.step(StepRequest.STEP_OUT, "call");
        debuggee.step(StepRequest.STEP_OVER, "sum");
        Check.equal("40", debuggee.local(0, "extra").toString());
        debuggee.finish().prints("42\n");
      }
    }
  }
}
