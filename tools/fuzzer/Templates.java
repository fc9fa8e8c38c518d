import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in templates at random. `«a¦b»` is one of a and b, and `$X` is a hole for which a subclass has a template. */
abstract class Templates {
  private static final Pattern HOLE = Pattern.compile("\\$(\\w)");
  private static final Pattern CHOICE = Pattern.compile("«([^«»]*)»");

  private final Random random;

  Templates(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  /** The template must have no holes of its own kind if `isLeaf`, so that filling ends. */
  abstract String templateFor(char hole, boolean isLeaf);

  final int below(int bound) {
    return random.nextInt(bound);
  }

  @SafeVarargs
  final <T> T pick(T... choices) {
    return choices[below(choices.length)];
  }

  /** Fills one of the templates. */
  final String fill(String... templates) {
    return fill(pick(templates), below(4));
  }

  private String fill(String template, int depth) {
    while (template.contains("«")) {
      template = CHOICE.matcher(template).replaceAll(m -> Matcher.quoteReplacement(pick(m.group(1).split("¦", -1))));
    }
    return HOLE.matcher(template)
        .replaceAll(m -> fill(templateFor(m.group(1).charAt(0), depth <= 0 || below(4) == 0), depth - 1));
  }
}
