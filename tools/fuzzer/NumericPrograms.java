import java.util.ArrayList;
import java.util.List;

/** Java programs of arithmetic, loops over arrays, boxes, exceptions, locks and objects that may escape. */
final class NumericPrograms extends Expressions {
  private static final int METHODS = 3;

  // Every program has its own classes, so that loading Late invalidates what the compiler assumed about Shape.
  private static final String CLASS_HEAD =
      """
      @SuppressWarnings("removal")
      public class PROGRAM extends ArrayInputs {
        static final class Cell implements Cloneable {
          int i; long l; double d; byte b; char h; Cell next;
          Cell(int i, Cell next) { this.i = i; this.next = next; }
          Cell orNext() { return next == null ? this : next; }
          synchronized void add(int x) { i += x; }
          Cell copy() { try { return (Cell) clone(); } catch (CloneNotSupportedException e) { return null; } }
          public int hashCode() { return i + (int) l + (int) d + b + h + (next == null ? 0 : next.i); }
        }
        static class Shape {
          int apply(int x) { return x + 1; }
          public int hashCode() { return apply(3); }
          static Shape of(int kind) { return kind < 2 ? new Shape() : Late.make(kind); }
        }
        static class Late extends Shape {
          int apply(int x) { return x * 3 + shared++; }
          static Shape make(int kind) {
            return kind < 5 ? new Late() : new Late() { int apply(int x) { return 1000 / (x & 7); } };
          }
        }
        static class Holder {
          int[] data = new int[3];
          public int hashCode() { return data.length; }
        }
        static final class Left extends Holder {}
        static final class Right extends Holder {}
        static void poke(Object any, int x) {
          if (any instanceof Cell cell) { cell.b = (byte) x; cell.d = x; } else if (any instanceof Holder) shared++;
        }
        static int shared;
        volatile int fence;
        int field;
        Cell kept = new Cell(1, null);
        static int step(int x) { return x < 40 ? 0 : 7; }
        static int sum(int... all) { int s = 0; for (int each : all) s = s * 3 + each; return s; }
        static int descend(int n, Cell c) {
          if (n <= 0 || step(n * 9) > 0 && n % 2 == 0) return n;
          if (c != null && c.i == n || 100L / (n - 7) == 0) return 1;
          shared++;
          return descend(n - 2, c) * 3 + descend(n - 3, c == null ? null : c.next);
        }
        void disturb() { field++; shared += 3; kept.i--; ints[0]++; }
      """;
  private static final String LOCALS =
      """
        int i0 = x, i1 = (int) y, i2 = 3, fuel = 200;
        long l0 = y, l1 = x * 77L;
        byte b0 = (byte) x; short s0 = (short) y; char h0 = (char) x;
        float f0 = x; double d0 = y;
        int[] a0 = ints, a1 = otherInts, pair = {x, 2};
        Cell c0 = new Cell(x, null), c1 = new Cell(5, c0);
        Shape shape = new Shape(); Integer box = 7; String text = "a1b2c3d"; Object any = null;
        Integer twin = box; Long wide = 5L; Character letter = h0;
      """;
  private static final String[] RESULTS = {
    "mix(i0 + 31 * i1 + 961 * i2);", "mix(l0 + 31 * l1);", "mix(b0 + s0 + h0);", "mix(f0); mix(d0);",
    "mix(c0.hashCode());", "mix(c1.hashCode());", "mix(c2.hashCode());", "mix(pair[0] - pair[1]);",
    "mix(box + text.hashCode());", "mix(any == null ? 0 : any.hashCode());",
    "mix(box == twin ? 1 : 0);", "mix(wide + twin + letter);", "if (late > 0) mix(box == Integer.valueOf((int) box) ? 1 : 0);"
  };
  private static final String[] ASSIGNMENTS = {
    "i«0¦1¦2» «=¦+=¦-=¦^=¦*=» $I;", "i«0¦1¦2» «=¦+=» $I;", "l«0¦1» «=¦+=¦^=» $L;", "f0 «=¦+=» $F;", "d0 «=¦+=» $D;",
    "«b0¦s0¦h0» «+=¦*=¦>>>=¦^=» $I;", "«field¦shared¦fence¦$c.i¦kept.i¦pair[«0¦1¦x & 1»]» «=¦+=» $I;",
    "$c.«l¦b¦h¦d» += «$I¦$L»;", "«a0¦a1»[$x] «=¦+=» $I;", "«bytes¦shorts¦chars¦longs¦floats¦doubles»[$x] += «$I¦$L¦$D»;",
    "«bytes[$x] = (byte)¦shorts[$x] = (short)¦chars[$x] = (char)¦$c.b = (byte)¦$c.h = (char)» $I;",
    "{ int t = i0; i0 = i1; i1 = «t¦i2; i2 = t»; }", "mix(«$I¦$L¦$D»);",
    "disturb();", "if ($B) i«0¦1¦2» = $i;",
    // The program makes the check itself. step's other callers go both ways, so its profile misleads.
    "{ int t = «step((x & 7) + 41 - late)¦step($i)¦$I»; if (t «!= 0¦> 0») i0 += $i «/¦%» t; i1 += step(x & 63); }",
    "{ int t = «step((x & 7) + 41 - late)¦step($i) - 1¦$I»; if (t >= 0 && t < a0.length) i«0¦1» += a0[t]; }"
  };
  private static final String[] OBJECT_STATEMENTS = {
    "{ int t = i0; java.util.function.IntUnaryOperator f = v -> v «*¦/» (t | late); i1 = f.applyAsInt($I); }",
    "{ int[][] t = new int[2][4 - late / 2]; t[«0¦1¦x & 1»][«1¦x & 3»] = $I; i2 += t[1][1]; }",
    "{ int t = $I & 15; do { a0[t «* 2¦* 4¦<< 2¦+ late»] «+=¦=» $i; } while (--t > -late / 7); }",
    "for (long t = $L, u = t + 9; t «<¦!=» u; t += 3) { l1 ^= t; if (--fuel < 0) break; }",
    "for (int t = 0; t < 16 + late; t++) a1[«60 - t¦t * 4¦64 - 3 * t¦t + (i2 & 63)¦t - (i1 >> 31)»] += a0[t];",
    "for (Cell t = $c; t != null && --fuel > 0; t = t.next) t.i += $i;", "for (int t : «a0¦pair») i0 += t;",
    "$c = $C;", "$c = new Cell($I, «null¦$c»);", "$c.next = «$C¦null»;", "if ($B) kept = $c;", "$c.add($I);",
    "{ Cell t = c0; c0 = c1; c1 = t; }", "«any¦objects[$x]» = $O;", "box = «(int) $I¦$I & 255¦box + 1»;",
    "if (any instanceof Cell«¦ || late == 2») $c = any == null ? kept : (Cell) any;",
    "for (int t = 0; t < 3; t++) { Holder h; if (any instanceof Left u) h = u; else if (any instanceof Right u) h = u;"
        + " else continue; «i0 += new Holder[] {h}[0].data.length¦for (int u = 0; u < 2; u++) { i0 += h.data.length;"
        + " if (late == 99) h = new Left(); }»; }",
    "any = «x % 3 == 0 ? new Left() : x % 3 == 1 ? new Right() : $c¦new Left()»;",
    "{ Object[] t = {new Left()}; poke(x % 2 == 0 ? $c : any, 1); poke(t[0], $I); if ($B) any = t[0]; }",
    "shape = Shape.of(«late¦late & $I»);", "«a0¦a1» = «a0¦a1¦ints¦a0.clone()¦new int[72 - late]¦Arrays.copyOf(a0, 75)»;",
    "pair = «pair.clone()¦new int[] {$I, $I}¦new int[2]»;", "text = \"«a¦\\u20ac»bcdefg\" + «$I¦$L¦h0¦$B»;",
    "text = new StringBuilder().append(«$I¦h0¦$L»).append(text, 0, 5).append($i).toString();",
    "System.arraycopy(«a0¦a1», $x, «a0¦a1», $x, «0¦1¦4¦$I & 7¦3 - late»);", "Arrays.fill(«a0¦a1», late, 20, $I);",
    "System.arraycopy(«bytes, $x, bytes¦longs, $x, longs¦chars, $x, chars¦objects, $x, objects», $x, $I & 7);",
    "System.arraycopy(«pair, 0, a0, $x¦a0, $x, pair, 0», 2);", "mix(Arrays.mismatch(a0, «a1¦ints»));",
    "if ($B && late == «1¦2¦3») «throw new IllegalStateException()¦return $I»;"
  };
  // A box's identity shows whether it came from the cache.
  private static final String[] BOX_STATEMENTS = {
    "«box¦twin» = «(int) $I¦$I & 255¦(byte) $I + 0¦box + 1¦box¦twin¦new Integer($i & 3)»;",
    "twin = $B ? «box¦Integer.valueOf($I % 200)» : «Integer.valueOf($i)¦new Integer(7)»;", "wide «=¦+=» (long) «$L¦$L % 200»;",
    "{ Integer t = «field¦shared¦kept.i¦a0[0]»; i0 += t; disturb(); i1 += field + shared + kept.i + a0[0]; }",
    "letter = (char) «$I¦($I & 255)»;", "any = «wide¦letter¦twin¦Short.valueOf((short) ($I % 200))»;",
    "{ Integer t = $I % 200, u = «t¦t + 0»; i0 += a1[$x]; if (late == «1¦3¦6») i1 += t == u ? 1 : 2; }",
    "{ Long t = $L % 200L; Short u = (short) $I; if (late == «2¦4») mix(t == (Long) (long) t ^ u == (Short) (short) u ? 1 : 2); }",
    "{ Object[] t = {$I % 200, (char) ($i & 255)}; if (late == «1¦5») any = t[x & 1]; i2 += (Integer) t[0]; }"
  };
  // Regions that lock coarsening may join, with ways out between them. A lock that is left held shows in the result.
  private static final String[] LOCKED_STATEMENTS = {
    "synchronized (this) { i0 += $i; } i1 = $I; synchronized (this) { i2 ^= $i; } i0 += Thread.holdsLock(this) ? 1 : 0;",
    "for (int k = 0; k < «3¦40¦70»; k++) { i1 += $I; «¦if ($B) break;» synchronized (this) { i0 += k; } «¦i2 += $I;» }"
        + " i0 += Thread.holdsLock(this) ? 1 : 0;"
  };
  // Loops and merges that passes copy, and objects that loops carry, some of which keep another name.
  private static final String[] COPIED_STATEMENTS = {
    "for (int t = «0¦1¦5»; t «<¦<=» «0¦3¦4¦7»; t += «1¦1¦2») { i0 += «pair[t & 1]¦a0[t]¦t * $i»; «¦if ($B) break;¦if ($B) continue; i1++;» }",
    "i«0¦1» += sum(«¦$I¦$I, $I¦$i, i0, $I»);", "for (int t = 0; t < 2; t++) for (int u = 3; u > 0; u--) l0 += «$L¦a1[t + u + late * 10]»;",
    "{ boolean u = $B; for (int t = 0; t < 20 + late; t++) { if (u) «a0[t] += $i¦i0 ^= t»; else «i1 += a1[t + late * 9]¦if (t == i2) break»; } }",
    "{ Object u = any; for (int t = 0; t < 9 + late; t++) if (u instanceof Cell v) i0 += v.i; else «i1++¦poke(u, t)»; }",
    "{ boolean u = true; for (int t = 0; t < 9 + (x & 3); t++) { if (!u) i0 += $i; u = false; i1 += a0[t * «1¦late»]; } }",
    "{ int t = $I & 63; for (; t «<¦<=» «70¦(x & 127)»; t += «1¦3») «i0 += i2¦l0 += 5¦{ }»; i1 += t; }",
    "{ int t = «0¦late¦x & 3», u = «0¦50¦i2 & 7»; for (; t + «1¦3¦-2» «<¦<=» «20¦22 + late * 9»; t += «1¦2», u += «1¦2¦-2¦3») «a1[u] += a0[t]¦i0 += a0[u + 1]»; i1 += t * u; }",
    "for (int t = Integer.MAX_VALUE - 9 - (x & 3), u = 0; t + «1¦4» «<¦<=» Integer.MAX_VALUE - 2 + late / 2; t += 2, u += 2) i0 += a0[u];",
    "for (int t = 0; t < 30; t++) { i0 = «i0 * 31¦i0 + i0¦i0» «+¦^» a0[t] «+¦^» «7¦t¦i2»; l0 = (l0 | t) | $L; if ((i0 - t) % «2¦8¦6» == 0) i1 += t / 3; }",
    "i«0¦1» += descend($I % 9, «$c¦null¦kept»);",
    "{ int u = «x & 3¦$I % 5¦late»; for (int t = 0; t < 20; t++) switch (u) { case 0 -> a0[t] += t; case 1 -> i0 ^= a1[t + late * 9]; case 2, 4 -> { if ($B) break; l0++; } default -> i1--; } }",
    "{ Cell u = new Cell(1, new Cell($I, null)); for (int t = 0; t < 9 + late; t++) u = new Cell(t, new Cell(u.next.i + a0[t * late] + u.i, null)); i0 += u.next.i; «¦if (late == 4) kept = u.next;» }",
    "for (Integer t : java.util.List.of((int) $I, i2, 300)) i0 += t + a0[late * 12];",
    "{ int t = 0; while (t < 60 + late && «a0¦a1»[t] != «i2¦-77777») t++; i1 += t; }",
    "for (int t = 0; t < 9 + late; t++) «wide += t¦box += «1¦i2»¦if ($B) box++¦{ twin = box; box = t * 30; }»;",
    "{ Integer u = «box¦$I % 200», v = u; for (int t = 0; t < «9 + late¦late»; t++) u += «0¦50»; i0 += u == «v¦twin¦box» ? 1 : u; }",
    "{ Cell u = «new Cell($I, null)¦$c», v = «u¦new Cell(2, null)»; for (int t = 0; t < «9 + late¦(x & 15)»; t++) { «u.i++;¦v.l++;¦»"
        + " «u = new Cell(u.i + a0[t * late], «null¦null¦v¦u»);¦Cell w = u; u = v; v = «w¦new Cell(w.i + t, null)»;¦if ($B) u = new Cell(t, null);¦u = v;»"
        + " «¦¦if (late == 3) kept = u;» } i0 += u.hashCode() «¦+ v.hashCode()¦+ (u == v ? 1 : 0)»; }",
    "{ Cell u = new Cell($I, null), v = u; if ($B) u = new Cell(7, null); u.i += a0[late * 11]; i0 += u.i «¦+ v.i»; }",
    "{ Cell u = $B ? «null¦new Cell($I, null)» : «$c¦kept.next»; if (u != null) i0 += u.i; else i1++; }",
    "{ int u = $B ? «0¦-1¦3» : $I; «if (u > 0) i0 += 100 / u;¦switch (u) { case 0 -> i0++; case 3 -> i1--; default -> l0++; }» }",
    "{ Integer u = $I % 200; Object v = «any¦box¦twin¦objects[0]»; if (u «==¦!=» v) i0++; i1 += u; }"
  };
  // Some handlers look at the exception, and some do not.
  private static final String[] FAILING_STATEMENTS = {
    "try { i0 += «a1[$I % 90]¦$c.next.i¦(Integer) any¦100 / ($I & 3)¦1 / 0¦new int[$I % 3].length¦pair[2]»; }"
        + " catch («Runtime¦Runtime¦NullPointer¦Arithmetic¦ClassCast¦IndexOutOfBounds»Exception t)"
        + " { «i1++¦i1 ^= $I¦caught(t)¦if (late == 3) caught(t)»; }"
  };
  // `#` is the counter, which stays near the bounds of the arrays.
  private static final String[] LOOPS = {
    "for (int # = «0¦-late»; «++#¦#++» < «40¦a0.length - 4»; ) {", "for (int # = «30¦x & 63»; «#--¦--#» > 0; ) {",
    "for (int # = 1; # < 64 + late * 9; # *= 2) {", "for (int # = 0, end# = 60 + late; # < end#; #++, end#--) {",
    "for (int # = «0¦0¦1¦late¦x & 7»; # «<¦<¦<=» «9¦33¦64¦($I & 31)¦(60 + late * 4)»; # += «1¦1¦1¦2¦3¦7») {",
    "for (int # = «0¦1¦-late»; # < «a0¦a1¦bytes».length - «0¦3¦3»; #++) {",
    "for (int # = «20¦$I & 31¦a0.length - 4»; # «>¦>=» «0¦1¦-late»; # -= «1¦1¦2¦5») {",
    "for (int # = 0; # != «12¦(x & 15) * 2»; # += «1¦2») {",
    "for (byte # = 0; # >= 0 && # < «40¦40 + late * 20»; # += 9) {"
  };
  // These may overflow, so they burn fuel.
  private static final String[] WILD_LOOPS = {
    "for (int # = Integer.MAX_VALUE - 20; # «<¦<=» Integer.MAX_VALUE - «7 + late¦(x & 3)»; # += «1¦2¦3¦8») {",
    "for (int # = Integer.MIN_VALUE + 20; # «>¦>=» Integer.MIN_VALUE + «7 - late¦(x & 3)»; # -= «1¦2¦3¦8») {",
    "for (int # = $i; # «<¦<=¦>¦!=» $i; # += «1¦-1¦$k¦1 << 30») {"
  };
  private static final String[] VECTOR_LOOPS = {
    "for (int # = «0¦0¦1¦x & 7»; # «<¦<¦<=» «64¦66¦a0.length - 18¦(x & 63)»; #++) {",
    "for (int # = «64¦66¦a0.length - 18¦(x & 63)»; # «>¦>=» «0¦0¦1¦(x & 7)»; #--) {"
  };
  private static final String[] STRIDING_LOOPS = {"for (int # = «0¦x & 3»; # < «22¦22 + late¦(x & 15) + 7»; #++) {"};
  // `@` is an element of an array of the loop's type.
  private static final String[] VECTOR_STATEMENTS = {
    "@ «=¦+=» (TYPE) (@ «+¦-¦*» «@¦$k¦i2¦#»);", "@ = (TYPE) «$k¦i2¦#¦@¦-@¦Math.abs(@)¦Math.«min¦max»(@, @)»;",
    "@ = (TYPE) (@ * @ «+¦-» «@¦$k»);", "«i0¦l0¦d0¦s0» «+=¦-=¦*=» «@¦@ * @»;", "@ «/=¦*=» «3¦4»;",
    // `~` is an element of any type.
    "@ «=¦+=¦*=» (TYPE) «~¦(~ + ~)¦(~ * @)¦Math.«min¦max»(~, @)¦Math.abs(~ - ~)¦Math.sqrt(~)¦Math.fma(~, @, 2)»;",
    "if («~¦@» «<¦>=¦==¦!=» «~¦@¦0¦i2»«¦¦ && @ > 0¦ || ~ <= #») «@ = (TYPE) ~¦i0 += ~¦l0 -= (long) @¦i1 ^= # + (int) @++»;"
        + "«¦¦ else @ = (TYPE) «$k¦~»;»",
    "@ = (TYPE) («~¦@» «<¦>¦<=» «~¦3» ? @ : ~);", "{ int t = (int) ~; if (t «>¦<=» i1) i1 = t; }",
    "if (@ == «$k¦i2¦~ + 1») «break¦break¦continue»;"
  };
  private static final String[] INTEGER_VECTOR_STATEMENTS = {
    "@ = (TYPE) («@¦(@ + @)» «<<¦>>¦>>>¦&¦|¦^» «$k¦$k¦i2¦@»);", "«i1¦l1» «^=¦|=¦&=¦+=» «@¦@ & 255¦@ >> 3»;",
    "@ = (TYPE) Math.«add¦subtract¦multiply»Exact(«(int) @, i2¦(int) @, (int) @¦(long) @, 5L»);",
    "bytes[(int) («(late == 3 ? Long.MAX_VALUE - 7 : 0L)¦(long) (x & 1)» + #)] = (byte) @;",
    "i1 = Math.«min¦max»(i1, (int) @);", "@ = (TYPE) «Long.bitCount¦Long.numberOfTrailingZeros¦Long.reverseBytes»(@);",
    "@ = (TYPE) ((@ & «255¦65535¦15») «+¦-¦*» (@ & 255) «>>¦>>>¦/¦%» «1¦4¦9¦25»);",
    "{ int t = «(#) / 4 * 4¦# & 63»; long u = @; bytes[t«¦ + 1»] = (byte) «u¦(u >> 8)»; bytes[t + «1¦2»] = (byte) «u¦(u >> 8)¦3»; }",
    "i0 += «(bytes[#] & 255)¦bytes[#] << 8» «|¦+» (bytes[# + 1] & 255)«¦ << 8»;"
  };

  private int method;
  private int names;

  NumericPrograms(long seed) {
    super(seed);
  }

  Program program() {
    List<Statement> members = new ArrayList<>();
    List<Statement> calls = new ArrayList<>();
    for (method = 0; method < METHODS; method++) {
      List<Statement> body = statements(method == 0 ? 1 : 3, 2 + below(5));
      for (String result : RESULTS) if (below(4) != 0) body.add(Statement.line(result));
      String head = "int m" + method + "(int x, long y, Cell c2) {\n" + LOCALS;
      members.add(Statement.required(head, body, "  return i0;\n}"));
      String call = "try { mix(m" + method + "(x, y, kept)); } catch (RuntimeException e) { caught(e); }";
      calls.add(Statement.line(call));
    }
    members.add(Statement.required("public void round(int x, long y) {", calls, "  mix(field + shared + kept.i);\n}"));
    Statement text = Statement.required("import java.util.Arrays;\n\n" + CLASS_HEAD, members, "}");
    return new Program(text, Program.Language.JAVA, METHODS);
  }

  private List<Statement> statements(int depth, int count) {
    List<Statement> list = new ArrayList<>();
    while (list.size() < count) list.add(statement(depth));
    return list;
  }

  private List<Statement> body(int depth) {
    return statements(depth - 1, 1 + below(3));
  }

  private Statement statement(int depth) {
    int loops = counters.size();
    boolean mayLoop = method > 0 && loops < 2;
    return switch (below(depth > 0 ? 23 : 13) - 3) {
      case -3, -2, -1 -> Statement.line(fill(loops < 2 ? COPIED_STATEMENTS : ASSIGNMENTS));
      case 0, 1, 2, 3 -> Statement.line(fill(ASSIGNMENTS));
      case 4, 5, 6 -> Statement.line(fill(loops < 2 ? OBJECT_STATEMENTS : ASSIGNMENTS));
      case 7 -> Statement.line(below(3) == 0 ? fill(LOCKED_STATEMENTS) : jumpOrCall());
      case 8 -> Statement.line(fill(loops < 2 ? BOX_STATEMENTS : ASSIGNMENTS));
      case 9 -> Statement.line(fill(loops == 0 || (loops == 1 && below(8) == 0) ? FAILING_STATEMENTS : ASSIGNMENTS));
      case 10, 11, 12 -> mayLoop ? loop(depth) : statement(0);
      case 13, 14 -> mayLoop ? vectorLoop() : statement(0);
      case 15, 16 -> twoParts(fill("if ($B) {"), "} else {", depth);
      case 17 -> twoParts("try {", fill("} «finally¦catch («Runtime¦IndexOutOfBounds»Exception e" + names++ + ")» {"), depth);
      case 18 -> Statement.block(fill("synchronized («$c¦this¦pair¦new Object()») {"), body(depth), "}");
      default -> switchStatement(depth);
    };
  }

  private String jumpOrCall() {
    int loops = counters.size();
    if (loops > 0 && below(3) != 0) {
      return fill("if ($B) «break¦continue» over_" + counters.get(below(loops)) + ";");
    }
    if (method == 0 || loops > 1) return fill(ASSIGNMENTS);
    return fill("i«0¦1» += m" + (loops > 0 ? 0 : below(method)) + "($I, $L, $C);");
  }

  private Statement twoParts(String first, String second, int depth) {
    return Statement.block(
        "", List.of(Statement.required(first, body(depth), ""), Statement.required(second, body(depth), "}")), "");
  }

  private Statement switchStatement(int depth) {
    List<Statement> cases = new ArrayList<>();
    int step = below(3) == 0 ? 37 : 1;
    for (int i = 0, count = 2 + below(4); i < count; i++) {
      cases.add(Statement.block("case " + (i - 1) * step + ":", statements(depth - 1, 1), fill("«  break;¦  break;¦»")));
    }
    cases.add(Statement.block("default:", statements(0, 1), ""));
    return Statement.block(fill("switch («late¦$I % 5¦($I & 3) * " + step + "¦(int) $I») {"), cases, "}");
  }

  private Statement loop(int depth) {
    String counter = "n" + names++;
    String head = below(6) == 0 ? fill(WILD_LOOPS) + " if (--fuel < 0) break;" : fill(LOOPS);
    counters.add(counter);
    List<Statement> body = body(depth);
    counters.remove(counter);
    return Statement.block(("over_#: " + head).replace("#", counter), body, "}");
  }

  private Statement vectorLoop() {
    String counter = "n" + names++;
    String type = pick("int", "int", "long", "byte", "short", "char", "float", "double");
    boolean integer = !type.equals("float") && !type.equals("double");
    boolean strides = below(5) == 0;
    String index = strides ? "[«2¦2¦3» * #«¦ + 1¦ + 2»]" : "[«#¦#¦#¦#¦#¦# + 1¦# + 3¦# + late¦66 - #¦i2 & 63»]";
    String element = (type.equals("int") ? "«a0¦a1»" : type + "s") + index;
    String other = "«a0¦a1¦bytes¦shorts¦chars¦longs¦floats¦doubles»" + index;
    List<Statement> body = new ArrayList<>();
    for (int i = below(3); i >= 0; i--) {
      String template = pick(integer && below(2) == 0 ? INTEGER_VECTOR_STATEMENTS : VECTOR_STATEMENTS);
      body.add(Statement.line(fill(template.replace("~", other).replace("@", element).replace("TYPE", type)).replace("#", counter)));
    }
    return Statement.block(fill(strides ? STRIDING_LOOPS : VECTOR_LOOPS).replace("#", counter), body, "}");
  }
}
