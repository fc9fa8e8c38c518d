// modes: default
/** JVMTI's answers about frames follow the running release, and cover the methods that the VM implements. */
public class FrameRequests {
  static final int NONE = 0, NOT_SUSPENDED = 13, DUPLICATE = 40;

  static volatile boolean isSpinning;

  static native int readFirstLocal(Thread thread);

  static native int askTwiceForEndOfCaller();

  static native int watch(Object method);

  static void spin(int local) {
    isSpinning = true;
    while (isSpinning) {}
  }

  public static class Subject {
    public static void main(String[] args) throws Exception {
      Thread running = new Thread(() -> spin(7));
      running.start();
      while (!isSpinning) Thread.yield();
      Check.equal(Check.RELEASE >= 21 ? NOT_SUSPENDED : NONE, readFirstLocal(running));
      isSpinning = false;

      Check.equal(Check.RELEASE >= 25 ? DUPLICATE : NONE, askTwiceForEndOfCaller());

      watch(Object.class.getConstructor());
      new Object();
      Check.that(watch(null) > 0, "the end of a constructor is reported");
    }
  }

  public static void main(String[] args) throws Exception {
    String agent = "-agentpath:" + System.getProperty("java.library.path") + "/libframes_agent.so";
    Launch.vm(agent, "-Xint", "-cp", Launch.CLASSES, Subject.class.getName()).prints("");
  }
}
