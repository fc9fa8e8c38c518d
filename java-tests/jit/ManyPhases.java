// modes: default
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A loop that runs through many phases, each of which undoes its code, is still compiled in the last. */
public class ManyPhases {
  static final int PHASES = 30;

  static String source() {
    StringBuilder text = new StringBuilder("public class Phases { public static void main(String[] args) { long sum = 0;");
    text.append("for (int i = 0; i < " + PHASES + " << 16; i++) { for (int j = 0; j < (i & 3) + 9; j++) sum ^= sum * 31 + j;");
    for (int phase = 1; phase < PHASES; phase++) text.append("if (i >> 16 == " + phase + ") sum += " + phase + ";");
    return text.append("} System.out.println(sum != 0); } }").toString();
  }

  static List<String> logOfMain(String options) throws Exception {
    String log = Launch.vm("-Xjit:sync,verbose,hot=2000" + options, "-cp", ".", "Phases").prints("true\n").err();
    return log.lines().filter(line -> line.contains("Phases.main")).toList();
  }

  public static void main(String[] args) throws Exception {
    Files.writeString(Path.of("Phases.java"), source());
    Check.equal(0, javax.tools.ToolProvider.getSystemJavaCompiler().run(null, null, null, "Phases.java"));
    List<String> all = logOfMain("");
    // The loop's exit has never been taken, so optimised code deoptimises there.
    Check.contains(all.get(all.size() - 1), "left optimised code in Phases.main([Ljava/lang/String;)V at bci 7:");

    // Whichever compilation is the first to fail, it is not tried again and again.
    int first = Integer.parseInt(all.get(0).replaceAll(".*#(\\d+) .*", "$1"));
    for (int limit = first + 2; limit < first + 6; limit++) {
      long failures = logOfMain(",limit=" + limit).stream().filter(line -> line.contains("not compiled")).count();
      Check.that(failures < 10, failures + " compilations failed");
    }
  }
}
