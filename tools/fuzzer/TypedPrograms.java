import java.util.ArrayList;
import java.util.List;

/**
 * Java programs of type tests and casts that sometimes fail, mostly on values that do not change in the loop round them.
 * The compiler then wants to move what the tests protect, and must not. A value travels on through fields, elements,
 * merges and method handles, each of which the compiler may see through.
 *
 * <p>`$v` is the variable that a template is about, `$o` any variable, `$b` a ZooBase and `$i` an int.
 */
final class TypedPrograms extends Templates {
  private static final int METHODS = 10;
  private static final String CLASS_HEAD =
      """
      import java.lang.invoke.*;

      public class PROGRAM extends Zoo {
        static class Handles {
          static final MethodHandle SAME = handle(Zoo.class, "same", Object.class, Object.class);
          static final MethodHandle INCREMENT = handle(Zoo.class, "increment", int.class, int.class);
          static final MethodHandle SCALE = handle(Zoo.class, "scale", double.class, float.class, long.class);
          static final MethodHandle VALUE = handle(ZooBase.class, "value", int.class, int.class);
          static final MethodHandle MARK = handle(ZooMarked.class, "mark", int.class);
          static final MethodHandle LOOSE_VALUE = VALUE.asType(MethodType.methodType(int.class, Object.class, int.class));
          static final MutableCallSite SITE = new MutableCallSite(INCREMENT);
          static final MethodHandle CURRENT = SITE.dynamicInvoker();
          static volatile int one = 1, two = 2, three = 3;
          // Only one call fits the handle, and the compiler cannot tell that the others never run.
          static int either(MethodHandle handle, int which, int x) throws Throwable {
            if (which == 1) return (int) handle.invokeExact(x);
            if (which == 2) return (int) (double) handle.invokeExact((float) x, 3L);
            return (Object) handle.invokeExact((Object) "text") == null ? 0 : 1;
          }
        }
      """;

  private static final String[] ANY_USES = {
    "seen = $v.getClass();", "s += (Object) $v == $o ? 1 : 0;", "s += (Object) $v instanceof $T ? 2 : 3;", "kept.held = $v;",
    "s += $v.getClass().«isArray() ? 1 : 0¦getSuperclass() == Object.class ? 1 : 0»;", "synchronized ($v) { s++; }",
    "s += (Object) $v instanceof Class<?> && ((Class<?>) (Object) $v).isInstance($o) ? 1 : 0;",
    "«disturb();¦field += s;¦s = s * 31 + field;»", "if (late == «5¦99») «p¦q» = «$v¦kept¦null»;"
  };
  private static final String[] BASE_USES = {
    "s += $v.«tag¦small¦data.length¦data[1]¦link.tag¦link.data[0]¦value($i)»;", "s += $v.data.length + $v.tag;",
    "$v.«tag¦wide¦data[0]¦small» += $i;", "«$v¦kept».link = $b;", "s += $v.flag ? 1 : $v.link.data.length;"
  };
  private static final String[] REFERENCE_ARRAY_USES = {
    "((Object[]) $v)[«0¦1¦$i & 1»] = «$o¦$b¦$v[1]»;", "s += $v.length + ($v[«0¦1¦x & 1»] == null ? 0 : 1);",
    "System.arraycopy($o, 0, $v, 0, 1);", "s += $v.clone().length;",
    "s += java.util.Arrays.copyOf($v, 3).length;"
  };
  private static final String[] HANDLE_USES = {
    "s += Handles.either(Handles.«INCREMENT, Handles.one¦SCALE, Handles.two¦SAME, Handles.three», $i);",
    "s += (int) Handles.«LOOSE_VALUE.invokeExact((Object) $o, $i)¦VALUE.invoke($o, $i)¦MARK.invoke($o)¦CURRENT.invokeExact($i)»;",
    "if (late == 3 && (x & 7) == 0) Handles.SITE.setTarget(MethodHandles.insertArguments(Handles.VALUE, 0, new ZooBase(x)));"
  };
  // `@` is the new variable, and TYPE its type.
  private static final String[] TESTS = {
    "if ((Object) $v instanceof TYPE @) {", "if ((Object) $v instanceof TYPE @) {", "{ TYPE @ = (TYPE) (Object) $v;",
    "if (TYPE.class.isInstance($v)) { TYPE @ = TYPE.class.cast($v);",
    "if ($v != null && (Object) $v.getClass() == TYPE.class) { TYPE @ = (TYPE) (Object) $v;"
  };
  private static final String[] CONDITIONS = {
    "$v != null", "$v != null && (Object) $v instanceof $T", "«¦$v != null && »(Object) $v instanceof ZooMarked",
    "$v != null && (Object) $v instanceof Zoo«Marked¦Marked¦Sized»", "!((Object) $v instanceof $T)",
    "«(Object) $v «==¦!=» $o¦(x & «1¦7») != 0¦late < «1¦6»»"
  };
  private static final String[] JOURNEYS = {
    "{ TYPE[] t@ = {$v}; TYPE @ = t@[0];", "{ kept.held = $v; TYPE @ = (TYPE) kept.held;", "{ TYPE @ = (TYPE) same($v);",
    "{ TYPE @ = (x & 3) == 0 ? $v : (TYPE) (Object) $o;", "{ TYPE @ = $v; for (int t@ = 0; t@ < 2; t@++) if (late == 99) @ = null;"
  };
  private static final String[] BASE_JOURNEYS = {
    "{ ZooBase t@ = new ZooBase(0); t@.link = $v; ZooBase @ = t@.link;", "{ kept.link = $v; ZooBase @ = kept.link;",
    "{ ZooBase @ = $v.link;"
  };
  // Only escape analysis finds the class of these, so until then the code for other classes is not known to be dead.
  private static final String FRESH_OBJECTS =
      "{ ZooBase t@ = new ZooBase(0); t@.held = new «ZooLeft()¦ZooFar()¦ZooStranger()¦int[3]¦ZooMid[2]»; Object @ = t@.held;";
  // After the rounds: a chain of handles about as deep as the compiler inlines, or a loop over memory that goes away.
  private static final String[] ENDINGS = {
    """
    static int deepest(int x) throws Throwable {
      return Handles.either(Handles.SCALE, Handles.two, x) + Handles.either(Handles.«SAME, Handles.three¦INCREMENT, Handles.one», x);
    }
    static int enter(int x) throws Throwable { return (int) Handles.CURRENT.invokeExact(x); }
    public void finish() throws Throwable {
      MethodHandle chain = MethodHandles.lookup().findStatic(PROGRAM.class, "deepest", Handles.SITE.type());
      for (int i = 0; i < «4¦5¦5»«0¦1¦2¦3¦4¦5¦6¦7¦8¦9»; i++) chain = MethodHandles.filterReturnValue(Handles.INCREMENT, chain);
      Handles.SITE.setTarget(chain);
      for (int i = 0; i < 400; i++) mix(enter(i));
    }
    """,
    """
    public void finish() throws Throwable {
      ClosingScope.interrupt((buffer, passes) -> {
        int s = 0;
        for (int pass = 0; pass < passes; pass++) {
          for (int at = 0; at < «8¦32¦56»; at += «1¦4¦8») «s += buffer.get(at)¦s += buffer.getLong(at)¦buffer.putInt(at, s++)»;
        }
        return s;
      });
    }
    """
  };

  private record Variable(String name, Kind kind) {}

  private final List<Variable> variables = new ArrayList<>();
  private final boolean usesHandles = below(4) == 0;
  private Variable subject;
  /** What the method's inputs usually are. */
  private Kind theme;

  private int names;

  TypedPrograms(long seed) {
    super(seed);
  }

  Program program() {
    List<Statement> members = new ArrayList<>();
    List<Statement> calls = new ArrayList<>();
    for (int method = 0; method < METHODS; method++) {
      theme = below(3) == 0 ? pick(Kind.values()) : pick(Kind.BASE, Kind.MID, Kind.MID, Kind.BASES, Kind.OBJECTS);
      variables.clear();
      variables.addAll(List.of(new Variable("q", Kind.OBJECT), new Variable("p", Kind.OBJECT)));
      String head = "int m" + method + "(Object p, Object q, int x) throws Throwable {\n  int s = 0;";
      // A cast at the start lets null through, with a known class.
      boolean castsFirst = theme != Kind.OBJECT && below(4) == 0;
      List<Statement> body = castsFirst ? List.of(declare("{ TYPE @ = (TYPE) p;", theme, 4, false)) : body(4, false);
      // What is read here may be shared with a read that a test protects.
      if (below(3) == 0) head += fill("\n  if (p == null) return 0;\n  «seen = p.getClass();¦s += p.getClass().isArray() ? 1 : 0;»");
      members.add(Statement.required(head, body, "  return s;\n}"));
      String arguments = "(choose(" + theme.inputs(this) + "), choose(" + pick(theme, Kind.BASE).inputs(this) + "), x)";
      calls.add(Statement.line("try { mix(m" + method + arguments + "); } catch (Throwable e) { caught(e); }"));
    }
    members.add(Statement.required("public void round(int x, long y) {", calls, "}"));
    if (below(10) == 0) members.add(Statement.line(fill(ENDINGS)));
    return new Program(Statement.required(CLASS_HEAD, members, "}"), Program.Language.JAVA, METHODS);
  }

  @Override
  String templateFor(char hole, boolean isLeaf) {
    return switch (hole) {
      case 'v' -> subject.name();
      case 'o' -> variables.get(below(variables.size())).name();
      case 'b' -> variables.stream().filter(each -> each.kind().is(Kind.BASE)).map(Variable::name).reduce("kept", this::pick);
      case 'i' -> "«x¦s¦1¦field»";
      case 'T' -> testedKind().type.getSimpleName();
      default -> throw new IllegalArgumentException("no hole is named " + hole);
    };
  }

  private Kind testedKind() {
    Kind kind = below(5) == 0 ? pick(Kind.values()) : below(2) == 0 ? theme : pick(theme.subkinds());
    return kind == Kind.OBJECT ? Kind.MARKED : kind;
  }

  private List<Statement> body(int depth, boolean isInLoop) {
    List<Statement> body = new ArrayList<>();
    for (int i = below(3); i > 0; i--) body.add(statement(below(3) == 0 ? depth - 1 : 0, isInLoop));
    body.add(below(body.size() + 1), statement(depth, isInLoop));
    return body;
  }

  private Statement statement(int depth, boolean isInLoop) {
    // The newest variable is the one that most is known of.
    subject = variables.get(below(4) != 0 ? variables.size() - 1 : below(variables.size()));
    if (depth <= 0) return Statement.line(below(2) == 0 ? use() : use() + " " + use());
    int dice = below(isInLoop ? 10 : 16);
    if (dice >= 9) {
      String condition = below(2) == 0 ? "" : " if (" + pick(CONDITIONS) + ")";
      String head = fill("for (int @ = 0; @ < «6¦(x & 7) + 2»; @++)" + condition + " {").replace("@", "n" + names++);
      return Statement.block(head, body(condition.isEmpty() ? depth - 1 : below(depth), true), "}");
    }
    if (dice == 0) {
      String handler = fill("} catch («Runtime¦ClassCast¦ArrayStore¦NullPointer»Exception @) { «s++;¦caught(@);» }");
      return Statement.block("try {", body(depth - 1, isInLoop), handler.replace("@", "e" + names++));
    }
    if (dice == 7 && below(2) == 0) return declare(fill(FRESH_OBJECTS), Kind.OBJECT, depth, isInLoop);
    if (dice <= 2) return Statement.block("if (" + fill(CONDITIONS) + ") {", body(depth - 1, isInLoop), "}");
    if (subject.kind() != Kind.OBJECT && dice <= 6) return journey(depth, isInLoop);
    return dice == 8 ? mergedTests(depth, isInLoop) : declare(fill(TESTS), testedKind(), depth, isInLoop);
  }

  /** Opens a block that has a new variable. */
  private Statement declare(String head, Kind kind, int depth, boolean isInLoop) {
    Variable variable = new Variable("v" + names++, kind);
    variables.add(variable);
    List<Statement> body = body(depth - 1, isInLoop);
    variables.remove(variable);
    return Statement.block(head.replace("TYPE", kind.type.getSimpleName()).replace("@", variable.name()), body, "}");
  }

  /** Two casts to different classes, after which the bytecode verifier knows what they have in common. */
  private Statement mergedTests(int depth, boolean isInLoop) {
    Kind common = theme == Kind.OBJECT ? Kind.BASE : theme;
    String head = "leave@: { TYPE @; if ((Object) $v instanceof %s a@) @ = a@; else if ((Object) $v instanceof %s b@) @ = b@; else break leave@;";
    String first = pick(common.subkinds()).type.getSimpleName();
    return declare(fill(head.formatted(first, pick(common.subkinds()).type.getSimpleName())), common, depth, isInLoop);
  }

  private Statement journey(int depth, boolean isInLoop) {
    Kind kind = subject.kind();
    if (kind.is(Kind.BASE) && below(2) == 0) return declare(fill(BASE_JOURNEYS), Kind.BASE, depth, isInLoop);
    if (kind.is(Kind.OBJECTS) && below(3) != 0) {
      String head = fill("{ «¦((Object[]) $v)[0] = $o;» TYPE @ = $v[0];");
      return declare(head, Kind.of(kind.type.getComponentType()), depth, isInLoop);
    }
    String viaHandle = "{ TYPE @ = (TYPE) (Object) Handles.SAME.invokeExact((Object) $v);";
    return declare(usesHandles && below(3) == 0 ? fill(viaHandle) : fill(JOURNEYS), kind, depth, isInLoop);
  }

  private String use() {
    if (usesHandles && below(5) == 0) return fill(HANDLE_USES);
    Kind kind = subject.kind();
    if (kind == Kind.OBJECT || below(6) == 0) return fill(ANY_USES[0], pick(ANY_USES), pick(ANY_USES));
    if (kind.is(Kind.MID) && below(2) == 0) {
      return fill("s += «¦$v.tag + ¦$v.data.length + »$v.name.length()" + (kind == Kind.LEFT ? " + $v.extra.length;" : ";"));
    }
    if (kind.is(Kind.BASE)) return fill(BASE_USES);
    if (kind.is(Kind.MARKED)) return fill("s += $v.«mark¦twice»();");
    if (kind.is(Kind.OBJECTS)) return fill(REFERENCE_ARRAY_USES[0], pick(REFERENCE_ARRAY_USES));
    return switch (kind) {
      case TEXT -> fill("s += $v.«length()¦charAt(1)¦hashCode()»;");
      case NUMBER -> fill("s += $v.intValue();");
      case BOOLEANS -> fill("«s += $v.length;¦if ($v[$i & 1]) s++;¦$v[1] ^= true;»");
      default -> fill("«s += $v.length;¦s += $v[$i & 1];¦$v[1] += $i;»");
    };
  }
}
