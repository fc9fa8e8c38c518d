// modes: default
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** The functions of vitrine/agent.h, through probing_agent.c, and what is said of an agent that cannot be used. */
public class AgentInterface {
  static final String FOLDER = System.getProperty("java.library.path");

  public static class Subject {
    static native int probe();

    static void usePassingClass() throws Exception {
      Forge forge = new Forge().add(52, "Passing", "java/lang/Object", writer ->
          Forge.method(writer, Forge.ACC_PUBLIC | Forge.ACC_STATIC, "passing", "()V", 0, 0, code -> Forge.emit(code, Forge.RETURN)));
      forge.loadClass("Passing").getMethod("passing").invoke(null);
    }

    public static void main(String[] args) throws Exception {
      System.load(args[0]);
      ByteBuffer outside = ByteBuffer.allocateDirect(5 << 20);
      System.out.println("as written, " + probe() + " on line " + new Throwable().getStackTrace()[0].getLineNumber());
      usePassingClass();
      System.gc();
      synchronized (outside) {
        outside.wait(1);
      }
      Thread main = Thread.currentThread();
      Thread last = new Thread(() -> {
        while (main.isAlive()) Thread.yield();
      });
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.err.print("alive at shutdown: " + last.isAlive())));
      last.start();
    }
  }

  public static class Old {
    public static void main(String[] args) throws Exception {
      Old lock = new Old();
      synchronized (lock) {
        lock.wait(2);
      }
      try {
        System.out.println(new long[1 << 24].length);
      } catch (OutOfMemoryError expected) {
        // The agent prints it.
      }
    }
  }

  static void refuses(String agent, String cause) throws Exception {
    Launch.vm("-Xagent:" + agent, "-version").fails(1, cause);
  }

  public static void main(String[] args) throws Exception {
    String library = FOLDER + "/libprobing_agent.so";
    Launch.vm("-Xagent:" + library + "=a=b,c", "-Xtrace:events=ThreadStarted+ThreadEnding,ring,print=threads.txt",
        "-cp", Launch.CLASSES, Subject.class.getName(), library).prints("""
        options a=b,c
        at AgentInterface$Subject.probe()I AgentInterface.java:-2
        at AgentInterface$Subject.main([Ljava/lang/String;)V AgentInterface.java:22
        unsafe megabytes 5
        as changed, 2 on line 22
        heard a call after reserving
        unloaded 1 Passing.passing, waits 1, records 1, order ab
        """).fails(0, "alive at shutdown: false");
    Check.contains(Files.readString(Path.of("threads.txt")), "\"a thread that detaches as it exits\" ThreadEnding");

    Launch.vm("-Xagent:" + FOLDER + "/first_version_agent", "-Xmx16m", "-cp", Launch.CLASSES, Old.class.getName())
        .prints("loaded from file:\nwaited 1, notified 0\nJava heap space\n");

    refuses("", "it needs the path of a library");
    refuses("./absent", "cannot load the agent: ./libabsent.so");
    Files.writeString(Path.of("text.so"), "no library\r\n");
    refuses("text.so", "cannot load the agent");
    refuses(FOLDER + "/jni_tests", "the library has no function vitrineAgentLoad");
    refuses(FOLDER + "/agent_without_unload", "the library has no function vitrineAgentUnload");
    refuses(FOLDER + "/agent_without_version", "does not export vitrineAgentVersion");
    refuses(FOLDER + "/agent_from_the_future", "built for version 99 of vitrine/agent.h, and this VM has version 2");
    refuses(FOLDER + "/agent_that_refuses", "the agent refused to start: vitrineAgentLoad returned 8");
  }
}
