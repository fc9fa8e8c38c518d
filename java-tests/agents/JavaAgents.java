// modes: default
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** -javaagent and Launcher-Agent-Class, with the JDK's libinstrument: the order of transformers, and what they undo. */
public class JavaAgents {
  static class Target {
    static String word() {
      return "state-0";
    }
  }

  /** Replaces one text by another of the same length in the class file of Target, and changes one class of java.base. */
  record Replacer(String from, String to) implements ClassFileTransformer {
    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
      if ("java/util/zip/Adler32".equals(name)) return bytes.clone();
      if (!"JavaAgents$Target".equals(name)) return null;
      return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }
  }

  public static class Agent {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
      System.out.println("premain " + options);
      instrumentation = given;
    }

    public static void agentmain(String options, Instrumentation given) {
      System.out.println("agentmain");
      instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
      // The one that can retransform is added first, but runs second.
      Replacer undoable = new Replacer("state-1", "state-2");
      instrumentation.addTransformer(undoable, true);
      instrumentation.addTransformer(new Replacer("state-0", "state-1"));
      Check.equal("state-2", Target.word());

      Module base = Object.class.getModule();
      Check.that(!base.canRead(Agent.class.getModule()), "java.base reads no other module");
      new java.util.zip.Adler32().update(1);
      Check.that(base.canRead(Agent.class.getModule()), "a module with a changed class reads the agent's");

      instrumentation.removeTransformer(undoable);
      instrumentation.retransformClasses(Target.class);
      Check.equal("state-1", Target.word());
    }
  }

  public static void main(String[] args) throws Exception {
    Manifest manifest = new Manifest();
    var attributes = manifest.getMainAttributes();
    attributes.putValue("Manifest-Version", "1.0");
    String agent = Agent.class.getName();
    for (String name : new String[] {"Premain-Class", "Launcher-Agent-Class", "Main-Class"}) attributes.putValue(name, agent);
    attributes.putValue("Can-Retransform-Classes", "true");
    attributes.putValue("Class-Path", Launch.CLASSES.split(":")[0] + "/");
    new JarOutputStream(Files.newOutputStream(Path.of("agent.jar")), manifest).close();

    Launch.vm("-Xshare:on", "-javaagent:agent.jar=a=1", "-javaagent:agent.jar", "-cp", Launch.CLASSES, agent)
        .prints("premain a=1\npremain null\n");
    Launch.vm("-jar", "agent.jar").prints("agentmain\n");
    Launch.vm("-javaagent:agent.jar", "--limit-modules=java.base", agent).prints("premain null\n");
    Launch.vm("-javaagent:absent.jar", "-version").fails(1, "absent.jar");
  }
}
