import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs vm-ddr, from the build that the VM under test is in. */
public class Inspector {
  public static ProcessBuilder builder(String... arguments) {
    ProcessBuilder builder = Launch.builder(arguments);
    builder.command().set(0, Path.of(System.getProperty("test.vm")).resolveSibling("../tools/vm-ddr").toString());
    return builder;
  }

  public static String inspect(String... arguments) throws Exception {
    ProcessBuilder builder = builder("inspect");
    builder.command().addAll(List.of(arguments));
    Launch run = Launch.of(builder);
    return run.out() + run.err();
  }

  /** The pattern's last group. */
  public static String find(String text, String pattern) {
    Matcher match = Pattern.compile(pattern).matcher(text);
    Check.that(match.find(), pattern + " is in " + text);
    return match.group(match.groupCount());
  }
}
