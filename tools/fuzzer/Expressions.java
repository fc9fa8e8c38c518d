import java.util.ArrayList;
import java.util.List;

/**
 * Fills the holes of templates with random expressions. `$I`, `$L`, `$F`, `$D` and `$B` are an int, long, float, double
 * and boolean; `$i` is an int without operators, `$k` an int constant, `$x` an index, `$c` a Cell variable, `$C` a Cell
 * and `$O` an Object.
 */
abstract class Expressions extends Templates {
  private static final String[] INT_LEAVES = {
    "i«0¦1¦2»", "i«0¦1¦2»", "i«0¦1¦2»", "x", "$k", "$k", "«b0¦s0¦h0»", "«field¦shared¦late»", "$c.«i¦b¦h»",
    "«a0¦a1¦bytes¦shorts¦chars»[$x]", "«a0¦a1¦pair».length", "pair[«0¦1»]", "box.intValue()"
  };
  private static final String[] INTS = {
    "($I «+¦-¦*¦&¦|¦^¦<<¦>>¦>>>» $I)", "($I «+¦-¦*¦&¦|¦^¦<<¦>>¦>>>» $k)", "($I «+¦-» $I)",
    "($I «/¦%» «($I | 1)¦($k | 1)¦2¦-8¦1024¦10¦Integer.MIN_VALUE¦(late - 2)»)", "(«-¦~»($I))",
    "((«byte¦short¦char¦int») «$I¦$I¦$L¦$F¦$D»)", "($B ? $I : $I)", "($B ? 1 : 0)", "Math.«min¦max»($I, $I)",
    "Math.abs($I)", "Integer.«rotateLeft¦rotateRight¦compare¦compareUnsigned»($I, $I)", "Long.compare($L, $L)",
    "Integer.«bitCount¦numberOfLeadingZeros¦numberOfTrailingZeros¦reverseBytes¦signum¦highestOneBit»($I)",
    "Long.«bitCount¦numberOfLeadingZeros¦numberOfTrailingZeros¦hashCode»($L)", "Float.floatToIntBits($F)",
    "Double.compare($D, $D)", "Math.«floorMod¦floorDiv»($I, $I | 1)", "shape.apply($I)", "$C.«i¦hashCode()»",
    "Math.«add¦subtract¦multiply»Exact($i >> (late == 2 ? 0 : 17), $i >> 17)", "«(i2++)¦(--i1)¦(i0 += $i)»",
    "text.«length()¦hashCode()¦indexOf($i & 63)¦indexOf(\"1\")¦compareTo(\"a1\")¦charAt(late)»"
  };
  private static final String[] LONG_LEAVES = {
    "l«0¦1»", "l«0¦1»", "y", "longs[$x]", "$c.l", "((long) $i)",
    "«0L¦1L¦(-1L)¦0xFFFFFFFFL¦0x80000000L¦(1L << 32)¦Long.MIN_VALUE¦Long.MAX_VALUE¦1000000007L»"
  };
  private static final String[] LONGS = {
    "($L «+¦-¦*¦&¦|¦^¦<<¦>>¦>>>» «$L¦$I¦$k»)", "($L «+¦-¦*¦&¦|¦^» $L)", "((long) «$I¦$I¦$F¦$D»)", "(«-¦~»($L))",
    "($L «/¦%» «($L | 1)¦($k | 1)¦4¦(1L << 40)¦Long.MIN_VALUE¦-1000000007L»)", "($B ? $L : $L)",
    "Math.«min¦max¦multiplyHigh»($L, $L)", "«Math.abs¦Long.reverseBytes»($L)", "Long.rotateLeft($L, $I)",
    "Long.valueOf($L).longValue()", "Math.round(«$D¦$F»)", "($I & 0xFFFFFFFFL)", "Long.reverse($L)",
    "Math.«add¦subtract¦multiply»Exact($L >> (late == 2 ? 0 : 33), «(long) $k¦$L >> 33»)", "($L * «3¦9¦17¦31»)"
  };
  private static final String[] FLOAT_LEAVES = {
    "f0", "f0", "floats[$x]", "((float) $i)", "«0f¦(-0f)¦1f¦0.1f¦3e9f¦Float.NaN¦Float.MIN_VALUE»"
  };
  private static final String[] FLOATS = {
    "($F «+¦-¦*¦/» $F)", "((float) «$I¦$L¦$D»)", "Math.«min¦max»($F, $F)", "(«-¦Math.abs»($F))", "($B ? $F : $F)"
  };
  private static final String[] DOUBLE_LEAVES = {
    "d0", "d0", "doubles[$x]", "$c.d", "((double) $i)", "«0.0¦(-0.0)¦1.0¦2.0¦(-0.5)¦1e19¦Double.NaN¦(1 / 0.0)»"
  };
  private static final String[] DOUBLES = {
    "($D «+¦-¦*¦/» $D)", "((double) «$I¦$L¦$F»)", "Math.copySign($D, 1.0 * $i)",
    "Math.«min¦max»($D, $D)", "($B ? $D : $D)", "(«$i % 2.5¦$D % $D»)",
    "(«-¦Math.abs¦Math.sqrt¦Math.floor¦Math.ceil¦Math.rint¦Math.signum»($D))"
  };
  private static final String[] BOOLEAN_LEAVES = {
    "($i «<¦<=¦>¦>=¦==¦!=» $i)", "(($i & «1¦3¦16») == 0)", "(late «==¦>¦!=» «0¦1¦2¦4»)", "($c «==¦!=» $c)",
    "($c.next «==¦!=» null)", "(any instanceof «Cell¦Number¦Comparable¦String¦Shape»)", "(a0 == a1)"
  };
  private static final String[] BOOLEANS = {
    "(«$I¦$L¦$F¦$D» «<¦<=¦>¦>=¦==¦!=» «$I¦$L¦$D»)", "($I «<¦<=¦>¦>=¦==¦!=» «$I¦$k»)", "($B «&&¦||¦^¦&» $B)", "(!$B)"
  };

  /** The counters of the loops round the current statement, innermost last. */
  final List<String> counters = new ArrayList<>();

  Expressions(long seed) {
    super(seed);
  }

  @Override
  final String templateFor(char hole, boolean leaf) {
    return switch (hole) {
      case 'I' -> leaf ? "$i" : pick(INTS);
      case 'L' -> pick(leaf ? LONG_LEAVES : LONGS);
      case 'F' -> pick(leaf ? FLOAT_LEAVES : FLOATS);
      case 'D' -> pick(leaf ? DOUBLE_LEAVES : DOUBLES);
      case 'B' -> pick(leaf ? BOOLEAN_LEAVES : BOOLEANS);
      case 'i' -> !counters.isEmpty() && below(4) == 0 ? counter() : pick(INT_LEAVES);
      case 'k' -> "«0¦1¦2¦3¦7¦8¦31¦32¦33¦63¦255¦65535¦(-1)¦(-5)¦(-128)¦Integer.MAX_VALUE¦Integer.MIN_VALUE»";
      case 'x' -> index(leaf);
      case 'c' -> "c«0¦1¦2»";
      case 'C' -> leaf ? "«$c¦$c¦kept»" : "«new Cell($I, «null¦$c»)¦$c.copy()¦($B ? $C : $C)¦$c.orNext()»";
      case 'O' -> "«$C¦$C¦box¦text¦null¦shape¦Long.valueOf($L)¦any¦objects[$x]»";
      default -> throw new IllegalArgumentException("no hole is named " + hole);
    };
  }

  private String counter() {
    return pick(counters.toArray(String[]::new));
  }

  private String index(boolean leaf) {
    if (!counters.isEmpty() && below(4) != 0) {
      return counter() + "«¦¦¦ + 1¦ + 3¦ + late¦ & 63¦ >> 1¦ + (x & 3)¦ - late»";
    }
    return leaf ? "«0¦1¦5¦late¦i0 & 63¦x & 7»" : "«$I & 63¦$I >>> 26¦($I >>> 1) % 70»";
  }
}
