// modes: default
// timeout: 600
// other-jdks: slow
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the examples of the README and docs/, and follows their links. docs/testing.md has the conventions. */
public class Manual {
  static final Path SOURCE = Path.of(System.getProperty("test.source"));
  static final Pattern BLOCK = Pattern.compile("(?m)^(.*)\n+```(\\w*)\n((?s:.*?))^```$");
  static final Pattern FILE_NAME = Pattern.compile("as `([\\w.]+)`:$");
  static final Pattern LINK = Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)");
  static final Pattern SOURCE_PATH =
      Pattern.compile("`((?:port|options|hooks|gc|vm|jit|ddr|tools|java-tests|docs)/[\\w./-]*)`");

  static void runExamples(Path page) throws Exception {
    Path folder = Files.createDirectory(Path.of(page.getFileName().toString()));
    for (String name : List.of("gc", "hooks", "java-tests", "tools")) Files.createSymbolicLink(folder.resolve(name), SOURCE.resolve(name));
    Files.createSymbolicLink(folder.resolve("build"), Path.of(Launch.BUILD));
    StringBuilder script = new StringBuilder();
    for (Matcher block = BLOCK.matcher(Files.readString(page)); block.find(); ) {
      Matcher name = FILE_NAME.matcher(block.group(1));
      Check.that(!block.group(2).isEmpty(), page + " says what kind of block this is:\n" + block.group(3));
      if (name.find()) {
        Files.writeString(folder.resolve(name.group(1)), block.group(3));
      } else if (block.group(2).equals("sh") && !block.group(1).startsWith("<!-- Not run: ")) {
        script.append(block.group(3));
      }
    }
    ProcessBuilder shell = new ProcessBuilder("bash", "-exo", "pipefail", "-c", script.toString());
    Launch run = Launch.of(shell.directory(folder.toFile()).redirectInput(Path.of("/dev/null").toFile()));
    Check.that(run.status() == 0, "the examples of " + page + " run: " + run.err());
  }

  static void followLinks(Path page) throws Exception {
    String text = Files.readString(page);
    for (Matcher link = LINK.matcher(text); link.find(); ) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      Check.that(Files.exists(target), page + " links to " + target);
      if (link.group(2) == null) continue;
      Stream<String> anchors = Files.readAllLines(target).stream().filter(line -> line.startsWith("#"))
          .map(heading -> heading.toLowerCase().replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'));
      Check.that(anchors.anyMatch(link.group(2)::equals), page + " links to the heading " + link.group());
    }
    for (Matcher path = SOURCE_PATH.matcher(text); path.find(); ) {
      Check.that(Files.exists(SOURCE.resolve(path.group(1))), page + " names " + path.group());
    }
  }

  public static void main(String[] args) throws Exception {
    followLinks(SOURCE.resolve("CHANGELOG.md"));
    Path readme = SOURCE.resolve("README.md");
    for (Path page : Stream.concat(Stream.of(readme), Files.list(SOURCE.resolve("docs")).sorted()).toList()) {
      Check.that(page.equals(readme) || Files.readString(readme).contains("(docs/" + page.getFileName()), "the README lists " + page);
      followLinks(page);
      runExamples(page);
    }
  }
}
