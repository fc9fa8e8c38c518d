import java.util.ArrayList;
import java.util.List;

/** Compares what a program prints under the interpreter, which runs the JDK's own Java code, with other options. */
public class SameOutput {
  /** Runs the class's main method with the argument "print". Each of the other runs has one string of options. */
  public static void asInterpreted(Class<?> program, String... runs) throws Exception {
    String expected = outputOf(program, "-Xint");
    for (String options : runs) {
      var lines = outputOf(program, options).lines().iterator();
      expected.lines().forEach(line -> Check.equal(options + ": " + line, options + ": " + lines.next()));
    }
  }

  private static String outputOf(Class<?> program, String options) throws Exception {
    var arguments = new ArrayList<>(List.of(options.split(" ")));
    arguments.addAll(List.of("-cp", Launch.CLASSES, program.getName(), "print"));
    Launch run = Launch.vm(arguments.toArray(String[]::new));
    Check.equal("", run.err());
    return run.out();
  }
}
