// modes: default
import java.io.BufferedReader;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import sun.misc.Signal;
import sun.misc.SignalHandler;

public class Signals {
  public static class Deadlocked {
    static void cross(Object first, Object second, Phaser both) {
      synchronized (first) {
        both.arriveAndAwaitAdvance();
        synchronized (second) {
          throw new AssertionError("both locks are held");
        }
      }
    }

    public static void main(String[] args) throws Exception {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
      Object a = new Object();
      Object b = new Object();
      Phaser both = new Phaser(2);
      Thread left = new Thread(() -> cross(a, b, both), "left");
      Thread right = new Thread(() -> cross(b, a, both), "right");
      left.start();
      right.start();
      while (left.getState() != Thread.State.BLOCKED || right.getState() != Thread.State.BLOCKED) Thread.sleep(1);
      System.out.println("ready");
    }
  }

  static String readUntil(BufferedReader reader, String wanted) throws Exception {
    StringBuilder text = new StringBuilder();
    for (String line; (line = reader.readLine()) != null; text.append(line).append('\n')) {
      if (line.contains(wanted)) return text.toString();
    }
    throw new AssertionError("no " + wanted + " in " + text);
  }

  static void send(String signal, Process process) throws Exception {
    Launch.of(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())).prints("");
  }

  public static void main(String[] args) throws Exception {
    CountDownLatch handled = new CountDownLatch(1);
    SignalHandler handler = signal -> handled.countDown();
    Signal winch = new Signal("WINCH");
    Check.equal(SignalHandler.SIG_DFL, Signal.handle(winch, handler));
    Signal.raise(winch);
    handled.await();
    Check.equal(handler, Signal.handle(winch, SignalHandler.SIG_IGN));
    Check.thrown(IllegalArgumentException.class, () -> Signal.handle(new Signal("SEGV"), handler));
    Check.thrown(IllegalArgumentException.class, () -> Signal.handle(new Signal("KILL"), handler));
    Check.thrown(IllegalArgumentException.class, () -> new Signal("BOGUS"));

    Process child = Launch.builder("-cp", Launch.CLASSES, Deadlocked.class.getName()).start();
    try (BufferedReader output = child.inputReader()) {
      readUntil(output, "ready");
      send("QUIT", child);
      String dump = readUntil(output, "Found one Java-level deadlock");
      for (String part : new String[] {
               "\"left\" #", "State: BLOCKED", "Deadlocked.cross(Signals.java:", "- waiting to lock <", "- locked <"}) {
        Check.contains(dump, part);
      }
      send("TERM", child);
      readUntil(output, "hook");
      Check.equal(128 + 15, child.waitFor());
    } finally {
      child.destroyForcibly();
    }
  }
}
