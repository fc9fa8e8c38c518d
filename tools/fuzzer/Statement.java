import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Source text round nested statements. A program still compiles and ends without any of its optional ones. */
final class Statement {
  private final boolean optional;
  private final String head;
  private final List<Statement> body;
  private final String tail;

  private Statement(boolean optional, String head, List<Statement> body, String tail) {
    this.optional = optional;
    this.head = head;
    this.body = body;
    this.tail = tail;
  }

  static Statement line(String text) {
    return block(text, List.of(), "");
  }

  static Statement block(String head, List<Statement> body, String tail) {
    return new Statement(true, head, body, tail);
  }

  static Statement required(String head, List<Statement> body, String tail) {
    return new Statement(false, head, body, tail);
  }

  /** Outer ones first. */
  List<Statement> optionalLeft(Set<Statement> removed) {
    List<Statement> found = new ArrayList<>();
    collectOptional(removed, found);
    return found;
  }

  private void collectOptional(Set<Statement> removed, List<Statement> found) {
    if (removed.contains(this)) return;
    if (optional) found.add(this);
    for (Statement inner : body) inner.collectOptional(removed, found);
  }

  String source(Set<Statement> removed) {
    if (removed.contains(this)) return "";
    StringBuilder text = new StringBuilder(head.indent(0));
    for (Statement inner : body) text.append(inner.source(removed).indent(2));
    return text.append(tail.indent(0)).toString();
  }
}
