import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/** JVMTI for tests, through agents/jvmti_bridge.c. A method that has no result of its own returns the error code. */
public final class Jvmti {
  public static final int ALIVE = 1, TERMINATED = 2, RUNNABLE = 4, WAITING = 0x80, IN_OBJECT_WAIT = 0x100, PARKED = 0x200,
      BLOCKED = 0x400, SUSPENDED = 0x100000, INTERRUPTED = 0x200000, IN_NATIVE = 0x400000;
  public static final int INVALID_THREAD = 10, NOT_SUSPENDED = 13, ALREADY_SUSPENDED = 14, NOT_ALIVE = 15, INTERRUPT = 52;
  public static final int THREAD_START = 52, THREAD_END = 53, CLASS_LOAD = 55, CLASS_PREPARE = 56, MONITOR_WAIT = 73,
      MONITOR_WAITED = 74, CONTENDED_ENTER = 75, CONTENDED_ENTERED = 76, RESOURCE_EXHAUSTED = 80, VIRTUAL_START = 87,
      VIRTUAL_END = 88;

  /** The subject is the event's class or monitor. The detail is its timeout, its flags, or 1 if a wait timed out. */
  public record Event(int number, Thread thread, Object subject, long detail) {}

  private static final List<Event> events = new CopyOnWriteArrayList<>();
  /** A thread that gets an event about this object suspends itself in the callback. */
  public static volatile Object suspendsAt = new Object();

  static {
    // The callbacks run this code, which must load no class then.
    onEvent(0, null, null, 0);
    events.clear();
    System.loadLibrary("jvmti_bridge");
  }

  private static void onEvent(int number, Thread thread, Object subject, long detail) {
    events.add(new Event(number, thread, subject, detail));
    if (subject == suspendsAt) suspend(null);
  }

  /** The events so far on that thread and about that subject, as "number" or "number:detail". */
  public static String eventsOf(Thread thread, Object subject) {
    StringBuilder text = new StringBuilder();
    for (Event event : events) {
      if (event.thread != thread || event.subject != subject) continue;
      text.append(' ').append(event.number);
      if (event.detail != 0) text.append(':').append(event.detail);
    }
    return text.toString().trim();
  }

  public static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) Thread.sleep(1);
  }

  public static void awaitState(Thread thread, int bits) throws InterruptedException {
    await(() -> (state(thread) & bits) == bits);
  }

  public static native int enable(int event, Thread thread, boolean isOn);

  public static native int state(Thread thread);

  public static native int suspend(Thread thread);

  public static native int resume(Thread thread);

  public static native int[] suspendEach(Thread[] threads, boolean suspends);

  public static native int suspendAllVirtual(Thread except, boolean suspends);

  public static native int stop(Thread thread, Throwable exception);

  public static native int interrupt(Thread thread);

  /** The names of the frames' methods, newest first, with a space after each. */
  public static native String stack(Thread thread);

  /** Each monitor that the thread owns, followed by the name of the method that entered it. */
  public static native Object[] ownedMonitors(Thread thread);

  public static native Object contendedMonitor(Thread thread);

  /** The owner, the number of its entries, and the number of threads in Object.wait. */
  public static native Object[] monitorUsage(Object object);

  /** Starts the thread as an agent's, in which it runs the task. */
  public static native int runAgentThread(Thread thread, Runnable task);

  public static native int rawEnter();

  public static native int rawExit();

  public static native int rawWait(long millis);

  /** Stores -1, and waits for ever and then for a time. Stores the first wait's result and the second's nanoseconds. */
  public static native void rawWaitTwice(long[] results, long millis);

  public static native int rawNotifyAll();

  /** Sets the thread's local storage, and returns what it was. */
  public static native long swapStorage(Thread thread, long value);
}
