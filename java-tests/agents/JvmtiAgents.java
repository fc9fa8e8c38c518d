// modes: default
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The life of a JVMTI agent, and the results and errors of the functions that jvmti_agent.c calls. */
public class JvmtiAgents {
  static class Sample<T> {
    T item;

    static int twice(int n) {
      return n + n;
    }
  }

  public static class Subject {
    static native int rebound();

    static native int inner_wrapped();

    static int wrapped() {
      return inner_wrapped() + 1;
    }

    static native void checkEnvironments();

    static native void checkClasses(Class<?> sample, Class<?> array, Class<?> primitive);

    static native long idOfPassing(Class<?> type);

    static native void checkBadArguments(String text, long unloadedMethod);

    static native void checkInterception();

    /** The thread that sends deferred events runs this. */
    static void onUnload() {
      Thread self = Thread.currentThread();
      Check.that(self.isDaemon() && !Thread.getAllStackTraces().containsKey(self), "it is a hidden daemon");
    }

    static long idInUnloadableClass() throws Exception {
      Forge forge = new Forge().add(52, "Passing", "java/lang/Object", writer ->
          Forge.method(writer, Forge.ACC_PUBLIC | Forge.ACC_STATIC, "passing", "()V", 0, 0, code -> Forge.emit(code, Forge.RETURN)));
      return idOfPassing(forge.loadClass("Passing"));
    }

    public static void main(String[] args) throws Exception {
      checkEnvironments();
      checkClasses(Sample.class, int[].class, int.class);
      long id = idInUnloadableClass();
      System.gc();
      checkBadArguments("text", id);
      checkInterception();
      Check.equal("2 41 green", rebound() + " " + wrapped() + " " + System.getProperty("colour"));
      Check.that(ClassLoader.getPlatformClassLoader().getResource("in-boot") != null, "the boot path has grown");
      Check.that(ClassLoader.getSystemResource("in-system") != null, "the class path has grown");
      if (args.length > 0) System.exit(0);
    }
  }

  public static void main(String[] args) throws Exception {
    Files.createFile(Files.createDirectory(Path.of("boot")).resolve("in-boot"));
    Files.createFile(Files.createDirectory(Path.of("system")).resolve("in-system"));
    String folder = System.getProperty("java.library.path");
    String agent = "-agentpath:" + folder + "/libjvmti_agent.so";
    String subject = Subject.class.getName();
    String rest = "start 6\ninit 4\ndeath 4\nunload 8\n";
    Launch.vm(agent, "-Xshare:on", "-Dcolour=red", "-cp", Launch.CLASSES, subject).prints("load 1\n" + rest);
    Launch.vm(Map.of("LD_LIBRARY_PATH", folder, "JAVA_TOOL_OPTIONS", "-Xrunjvmti_agent:a=b,c"), "-Dcolour=red", "-cp",
        Launch.CLASSES, subject, "exit").prints("a=b,c 1\n" + rest);
    Launch.vm(agent + "=early", "-Dcolour=red", "-cp", Launch.CLASSES, subject)
        .prints("early 1\n" + rest.replace("init", "init after Object"));
    Check.contains(Launch.vm("-verbose:jni", "-version").out(), "JNI native method java.io.FileOutputStream.writeBytes");
    Launch.vm(agent + "=refuse", "-version").fails(1, "failed to init");
    Launch.vm("-agentlib:absent", "-version").fails(1, "Could not find agent library absent");
    Launch.vm("-agentlib:zip", "-version").fails(1, "Could not find Agent_OnLoad");
  }
}
