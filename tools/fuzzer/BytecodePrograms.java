import java.util.ArrayList;
import java.util.List;

/**
 * Programs in the Assembler's text, with what `javac` never writes: jumps and handlers that make any flow graph, values
 * left on the stack across branches and loops, subroutines, classes that only the verifier's inference knows, objects
 * that pass for interfaces, and ints that are too large for their types.
 *
 * <p>A method is a row of labelled sections, each of which burns fuel. Its locals are: 1 and 2 objects, 3 to 5 ints, 6 a
 * long, 8 and 9 ZooBases, 10 an array of them, 11 the fuel, and from 12 the temporaries of statements. `$I`, `$L`, `$O`,
 * `$B` and `$A` push an int, long, object, ZooBase and array; `$j` is the label of a section. In each use of a template,
 * `#` is a new number.
 */
final class BytecodePrograms extends Templates {
  private static final int METHODS = 16;
  private static final int LEAF_METHODS = 3;
  private static final int SIGNATURES = 40;
  private static final String PARAMETERS = "(Ljava/lang/Object;Ljava/lang/Object;I)";
  private static final String CLASS_HEAD = "class PROGRAM Zoo\nmethod <init> ()V, aload 0, invokespecial Zoo <init> ()V, return";
  private static final String PROLOGUE =
      "ldc 1, istore 4, iload 3, dup, istore 5, i2l, lstore 6, aload 0, getfield Zoo kept LZooBase;, dup, astore 8, astore 9,"
          + " aload 0, getfield Zoo specimens [Ljava/lang/Object;, ldc «8¦10¦11», aaload, checkcast [LZooBase;, astore 10,"
          + " ldc «8¦20», istore 11";
  private static final String BURN_FUEL = "iinc 11 -1, iload 11, ifle end";

  private static final String[] INT_LEAVES = {
    "iload «3¦4¦5»", "iload «3¦4¦5»", "ldc «0¦1¦2¦-1¦7¦255¦256¦-129¦65536¦2147483647¦-2147483648»",
    "aload 0, getfield «Zoo field¦Harness late» I", "aload «8¦9», getfield ZooBase «tag I¦small B¦flag Z»"
  };
  private static final String[] INTS = {
    "$I, $I, «¦swap, »i«add¦sub¦mul¦and¦or¦xor¦shl¦shr¦ushr»", "$I, ldc «1¦3¦31», i«shr¦ushr¦div¦rem»", "$I, i2«b¦c¦s»",
    "$I, $I, dup_x1, isub, ixor", "$I, $I, $I, dup_x2, iadd, swap, isub, ixor", "$I, $I, dup2, isub, iadd, ixor", "$L, l2i",
    "$L, $I, dup_x2, pop, l2i, iadd", "$L, $L, lcmp", "$I, i2f, fconst_2, fdiv, $I, i2f, fcmp«l¦g»",
    "$I, $I, if«eq¦lt¦gt» a#, ineg, a#:", "$I, $I, $I, $I, if_icmp«lt¦eq» a#, swap, a#:, isub",
    "$O, instanceof $T", "$B, getfield ZooBase data [I, «arraylength¦ldc 1, iaload»", "$B, getfield ZooBase tag I",
    "$B, $I, invokevirtual ZooBase value (I)I", "$A, arraylength", "$I, invokestatic Zoo widen (B)I"
  };
  private static final String[] LONGS = {
    "$I, i2l", "$L, $L, l«add¦sub¦mul¦xor»", "$L, $L, dup2_x2, lsub, lxor", "$L, $I, l«shl¦shr¦ushr»", "$I, $L, dup2_x1, l2i, iadd, i2l, ladd"
  };
  private static final String[] BASES = {
    "$B, getfield ZooBase link LZooBase;", "$A, ldc «0¦1», aaload", "$I, ifeq a#, $B, goto b#, a#:, $B, b#:",
    "$O, dup, instanceof Zoo«Left¦Mid¦Far», ifeq a#, checkcast ZooBase, goto b#, a#:, pop, $B, b#:",
    "new ZooBase, dup, $I, ifeq a#, $I, invokespecial ZooBase <init> (I)V, goto b#, a#:, ldc 7, invokespecial ZooBase <init> (I)V, b#:",
    "new ZooLeft, dup, invokespecial ZooLeft <init> ()V, dup, $B, putfield ZooBase link LZooBase;"
  };
  private static final String[] STATEMENTS = {
    "$I, istore «3¦4¦5»", "$I, iload 4, iadd, istore 4", "$I, iload 4, ixor, istore 4", "$L, lstore 6", "iinc «3¦4¦5» «1¦-1¦300»",
    "$I, $I, istore 5, istore 4", "$B, astore «8¦9»", "$O, astore «1¦2»", "aload 8, aload 9, astore 8, astore 9",
    "$B, $I, putfield ZooBase «tag I¦small B¦flag Z»", "$B, $B, putfield ZooBase link LZooBase;", "$A, ldc «0¦1», «$B¦$B¦$O», aastore",
    "aload 0, invokevirtual Zoo disturb ()V", "aload «1¦2», ifnull a#, aload «1¦2», invokevirtual java/lang/Object getClass ()Ljava/lang/Class;, pop, a#:",
    // The verifier infers what two casts have in common, and lets anything pass for an interface.
    "aload 1, instanceof ZooLeft, ifeq a#, aload 1, checkcast ZooLeft, goto b#, a#:, aload 1, instanceof ZooRight, ifeq c#,"
        + " aload 1, checkcast ZooRight, b#:, «astore 8¦getfield ZooMid name Ljava/lang/String;, invokevirtual java/lang/String length ()I, istore 5», c#:",
    "aload 1, instanceof [LZooLeft;, ifeq a#, aload 1, checkcast [LZooLeft;, goto b#, a#:, aload 1, instanceof [LZooRight;, ifeq c#,"
        + " aload 1, checkcast [LZooRight;, b#:, «astore 10¦ldc 0, aaload, getfield ZooBase data [I, arraylength, istore 5», c#:",
    "aload «1¦2¦8», instanceof «ZooMarked¦ZooMarked¦ZooLeft», ifeq a#,"
        + " «aload 8¦aload «1¦2», invokestatic Zoo same (Ljava/lang/Object;)Ljava/lang/Object;», invokeinterface ZooMarked «mark¦twice» ()I, istore 5, a#:",
    "aload 1, instanceof [Z, ifeq a#, aload 1, checkcast [Z, ldc 1, dup2, $I, bastore, baload, istore 5, a#:",
    "aload 1, instanceof [B, ifeq a#, aload 1, checkcast [B, ldc 1, dup2, $I, bastore, baload, istore 5, a#:",
    "aload 1, instanceof [Ljava/lang/Object;, ifeq a#, aload 1, checkcast [Ljava/lang/Object;, ldc 0, $O, aastore, a#:",
    // A loop that runs with values on the stack, and locks that are let go in the order they were taken.
    "$I, ldc «3¦9», a#:, swap, $I, iadd, swap, ldc 1, isub, dup, ifgt a#, pop, istore 4",
    "aload 0, dup, monitorenter, aload 0, getfield Zoo kept LZooBase;, dup, monitorenter, iinc 4 1, «swap, ¦»monitorexit, monitorexit"
  };
  private static final String[] JUMPS = {
    "$I, if«eq¦ne¦lt¦ge» $j", "$I, $I, if_icmp«lt¦ge¦ne» $j", "$O, if«null¦nonnull» $j", "$O, $O, if_acmp«eq¦ne» $j",
    "$I, ldc 3, iand, tableswitch $j a# $j a#, a#:", "jsr «outer¦lone»",
    "aload 0, getfield Harness late I, ldc «2¦5», if_icmpne a#, «aconst_null, athrow¦$I, $I, pop, ireturn¦aconst_null, goto handler», a#:"
  };
  private static final String[] CAUGHT = {"any", "java/lang/RuntimeException", "java/lang/NullPointerException", "java/lang/LinkageError"};

  private final char[] results = new char[METHODS];
  private int method;
  private int sections;
  private int names;
  private Kind theme;

  BytecodePrograms(long seed) {
    super(seed);
  }

  Program program() {
    List<Statement> members = new ArrayList<>();
    List<Statement> calls = new ArrayList<>();
    for (method = 0; method < METHODS; method++) {
      results[method] = pick('I', 'I', 'I', 'Z', 'B', 'C', 'S');
      theme = pick(Kind.BASE, Kind.MID, Kind.MIDS, Kind.MARKED, Kind.OBJECTS, Kind.BYTES, Kind.BOOLEANS);
      members.add(method());
      String choose = "aload 0, ldc %d, invokevirtual Zoo choose (I)Ljava/lang/Object;, ";
      calls.add(line("try a# b# c# any, a#:, aload 0, aload 0, " + choose.formatted(theme.inputs(this)) + choose.formatted(Kind.BASE.inputs(this))
          + "iload 1, " + callOf(method) + ", i2l, invokevirtual Harness mix (J)V, b#:, goto d#,"
          + " c#:, aload 0, swap, invokevirtual Harness caught (Ljava/lang/Throwable;)V, d#:"));
    }
    members.add(Statement.required("method round (IJ)V", calls, "return"));
    addSignatures(members);
    return new Program(Statement.required(CLASS_HEAD, members, ""), Program.Language.ASSEMBLY, METHODS);
  }

  @Override
  String templateFor(char hole, boolean isLeaf) {
    return numbered(switch (hole) {
      case 'I' -> pick(isLeaf ? INT_LEAVES : INTS);
      case 'L' -> isLeaf ? "lload 6" : pick(LONGS);
      case 'B' -> isLeaf ? "aload «8¦9»" : pick(BASES);
      case 'O' -> isLeaf ? "aload «1¦2»" : "«aload 1¦$B¦$A¦aload 2, invokestatic Zoo same (Ljava/lang/Object;)Ljava/lang/Object;»";
      case 'A' -> isLeaf ? "aload 10" : "«aload 10¦ldc 2, anewarray Zoo«Base¦Mid», dup, ldc 0, $B, aastore»";
      case 'T' -> pick(theme.subkinds()).type.getName().replace('.', '/');
      case 'j' -> "section" + below(sections);
      default -> throw new IllegalArgumentException("no hole is named " + hole);
    });
  }

  private String numbered(String template) {
    return template.replace("#", Integer.toString(names++));
  }

  private Statement line(String... templates) {
    return Statement.line(fill(numbered(pick(templates))));
  }

  private String callOf(int callee) {
    return "invokevirtual PROGRAM m" + callee + " " + PARAMETERS + results[callee];
  }

  private Statement method() {
    sections = 1 + below(4);
    List<Statement> body = new ArrayList<>();
    for (int i = below(3); i > 0; i--) {
      int start = below(sections);
      String end = "section" + (start + 1 + below(sections - start));
      body.add(Statement.line("try section" + start + " " + end + " handler " + pick(CAUGHT)));
    }
    body.add(Statement.required(fill(PROLOGUE), List.of(), ""));
    for (int i = 0; i < sections; i++) body.add(Statement.required("section" + i + ":, " + BURN_FUEL, section(), ""));
    String result = "end:, iload 4, iload 5, ixor, lload 6, l2i, iadd, ireturn";
    body.add(Statement.required("section" + sections + ":, " + result, List.of(), ""));
    body.add(Statement.required(fill("handler:, pop, iinc 4 17, goto «end¦$j»"), List.of(), ""));
    body.add(Statement.required("outer:, astore 13", List.of(line(STATEMENTS), line("jsr inner")), "ret 13"));
    body.add(Statement.required("inner:, astore 14", List.of(line(STATEMENTS)), "ret 14"));
    body.add(Statement.required("lone:, astore 14", List.of(line(STATEMENTS)), "ret 14"));
    return Statement.required("method m" + method + " " + PARAMETERS + results[method], body, "");
  }

  private List<Statement> section() {
    List<Statement> body = new ArrayList<>();
    for (int i = below(3); i >= 0; i--) {
      int dice = below(8);
      if (dice < 2) body.add(countedLoop());
      else if (dice < 4) body.add(line(JUMPS));
      else if (dice == 4 && method >= LEAF_METHODS) body.add(line("aload 0, $O, $O, $I, " + callOf(below(LEAF_METHODS)) + ", istore 5"));
      else body.add(line(STATEMENTS));
    }
    return body;
  }

  /** Tested at the bottom, and perhaps entered there too. */
  private Statement countedLoop() {
    String[] ends = fill(numbered("ldc 0, istore 12, «¦goto b#, ¦$I, ifeq b#, »a#:|iinc 12 1, b#:, iload 12, ldc «3¦6», if_icmplt a#")).split("\\|");
    return Statement.block(ends[0], below(2) == 0 ? List.of(line(STATEMENTS)) : List.of(line(STATEMENTS), line(STATEMENTS)), ends[1]);
  }

  /** Methods whose descriptors no other program has. They pass arguments between the tiers, and are then unloaded. */
  private void addSignatures(List<Statement> members) {
    List<Statement> calls = new ArrayList<>();
    for (int i = 0; i < SIGNATURES; i++) {
      StringBuilder descriptor = new StringBuilder("(LPROGRAM;");
      StringBuilder arguments = new StringBuilder("aload 0, aload 0, aload 0");
      StringBuilder sum = new StringBuilder("lconst_0");
      for (int count = 0, slot = 2; count < 6; count++) {
        String type = pick("i", "l", "f", "d");
        descriptor.append(type.equals("l") ? "J" : type.toUpperCase());
        arguments.append(", ldc ").append(below(1000)).append(type.equals("i") ? "" : ", i2" + type);
        sum.append(", ").append(type).append("load ").append(slot).append(type.equals("l") ? "" : ", " + type + "2l");
        sum.append(", ladd, dup2, ladd");
        slot += type.equals("l") || type.equals("d") ? 2 : 1;
      }
      String signature = "sum" + i + " " + descriptor + ")J";
      members.add(Statement.required("method " + signature + ", " + sum + ", lreturn", List.of(), ""));
      calls.add(Statement.line(arguments + ", invokevirtual PROGRAM " + signature + ", invokevirtual Harness mix (J)V"));
    }
    members.add(Statement.required("method finish ()V", calls, "return"));
  }
}
