// modes: default
// javac: --add-modules=jdk.incubator.vector
// options: --add-modules=jdk.incubator.vector
import static jdk.incubator.vector.VectorOperators.*;

import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import jdk.incubator.vector.*;

/** The Vector API's intrinsics give what its Java code does, and leave no allocation in a loop. */
@SuppressWarnings({"unchecked", "rawtypes"})
public class VectorApi {
  static final int SIZE = 200;
  static final int ROUNDS = 100;
  static VectorSpecies<?> nextSpecies;
  static final List<Object> RESULTS = new ArrayList<>();

  /** Null if this release has no such operator. */
  static Object operator(String name) {
    try {
      return VectorOperators.class.getField(name).get(null);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  static Object numbers(Class<?> type, long seed, boolean areSmall) {
    double[] corners = {0, -0.0, 0 / 0.0, 1 / 0.0, -1 / 0.0, -1, 127, -128, 0x1p31, -0x1p63};
    Random random = new Random(seed);
    Object array = Array.newInstance(type, SIZE);
    for (int i = 0; i < SIZE; i++) {
      Number number = random.nextLong() >> random.nextInt(64);
      if (random.nextInt(4) == 0) number = corners[random.nextInt(corners.length)];
      if (areSmall) number = random.nextInt(5) - 2;
      if (type == byte.class) Array.set(array, i, number.byteValue());
      else if (type == short.class) Array.set(array, i, number.shortValue());
      else if (type == int.class) Array.set(array, i, number.intValue());
      else if (type == long.class) Array.set(array, i, number.longValue());
      else Array.set(array, i, number.floatValue());
    }
    return array;
  }

  static void keep(Object result) {
    RESULTS.add(result);
  }

  /** A copy of this class is made for each species, so that the species is a constant. */
  public static final class Operations implements IntConsumer {
    static final VectorSpecies S = nextSpecies;
    static final Class<?> TYPE = S.elementType();
    static final boolean WHOLE = TYPE != float.class && TYPE != double.class;
    static final Object A = numbers(TYPE, 1, false), B = numbers(TYPE, 2, false), SMALL = numbers(TYPE, 3, true);
    static final int[] MAP = new Random(4).ints(SIZE, 0, S.length()).toArray();
    static final boolean[] FLAGS = new boolean[SIZE];
    static final Vector CONSTANT = S.fromArray(B, 7);
    static final Unary BIT_COUNT = (Unary) operator("BIT_COUNT"), LEADING = (Unary) operator("LEADING_ZEROS_COUNT");
    static final Unary TRAILING = (Unary) operator("TRAILING_ZEROS_COUNT"), SWAP = (Unary) operator("REVERSE_BYTES");
    static final Binary SADD = (Binary) operator("SADD"), SUSUB = (Binary) operator("SUSUB"), UMIN = (Binary) operator("UMIN");
    static final Comparison BELOW = (Comparison) operator(operator("ULT") != null ? "ULT" : "UNSIGNED_LT");
    static final VectorSpecies BYTES = S.withLanes(byte.class), INTS = S.withLanes(int.class);
    static final VectorSpecies LONGS = S.withLanes(long.class), FLOATS = S.withLanes(float.class);
    static final Conversion TO_BYTE = Conversion.ofCast(TYPE, byte.class), TO_INT = Conversion.ofCast(TYPE, int.class);
    static final Conversion TO_LONG = Conversion.ofCast(TYPE, long.class), TO_FLOAT = Conversion.ofCast(TYPE, float.class);
    static final VectorSpecies ALIKE = TYPE == float.class ? INTS : TYPE == double.class ? LONGS : S;

    static Vector load(Object array, int at) {
      if (TYPE == byte.class) return ByteVector.fromArray(S, (byte[]) array, at);
      if (TYPE == short.class) return ShortVector.fromArray(S, (short[]) array, at);
      if (TYPE == int.class) return IntVector.fromArray(S, (int[]) array, at);
      if (TYPE == long.class) return LongVector.fromArray(S, (long[]) array, at);
      return TYPE == float.class ? FloatVector.fromArray(S, (float[]) array, at) : DoubleVector.fromArray(S, (double[]) array, at);
    }

    static void arithmetic(Vector a, Vector b, int at) {
      VectorMask m = a.lt(b);
      keep(a.add(b).mul(CONSTANT).sub(a.neg(), m));
      keep(a.min(b));
      keep(a.abs().max(b).addIndex(1));
      if (!WHOLE) keep(a.lanewise(FMA, b, a.lanewise(SQRT)).div(b));
    }

    static void bits(Vector a, Vector b, int at) {
      keep(a.lanewise(LSHL, at).lanewise(XOR, a.lanewise(ASHR, at)).lanewise(OR, b.lanewise(LSHR, 3)));
      keep(a.lanewise(ASHR, b).lanewise(AND_NOT, a.lanewise(ROR, b)).add(a.lanewise(ROL, at)));
      if (BIT_COUNT != null) keep(a.lanewise(BIT_COUNT).add(b.lanewise(LEADING)).mul(a.lanewise(TRAILING)).add(b.lanewise(SWAP)));
      if (SADD != null) keep(a.lanewise(SADD, b).add(a.lanewise(SUSUB, b)).lanewise(UMIN, b));
      keep(a.compare(BELOW, b));
    }

    static void masks(Vector a, Vector b, int at) {
      VectorMask m = a.compare(LE, b).and(VectorMask.fromLong(S, 0x9e3779b97f4a7c15L >> at).not()).or(a.compare(NE, a));
      keep(m.trueCount() + 100 * m.firstTrue() + 10000 * m.lastTrue() + m.toLong());
      keep((m.anyTrue() ? 1 : 0) + (a.compare(GE, CONSTANT).allTrue() ? 2 : 0) + (m.laneIsSet(1) ? 4 : 0));
      m.intoArray(FLAGS, at);
      keep(a.blend(b, VectorMask.fromArray(S, FLAGS, at / 2)));
      keep(S.indexInRange(at, ROUNDS).cast(ALIKE));
    }

    static void reductions(Vector a, Vector b, int at) {
      keep(load(SMALL, at).reduceLanesToLong(ADD) + load(SMALL, at).reduceLanesToLong(MUL, a.lt(b)));
      keep(a.reduceLanesToLong(MIN, a.compare(GT, b)) ^ b.reduceLanesToLong(MAX));
      if (WHOLE) keep(a.reduceLanesToLong(XOR) + b.reduceLanesToLong(AND, a.lt(b)));
    }

    static void conversions(Vector a, Vector b, int at) {
      keep(a.convertShape(TO_BYTE, BYTES, 0));
      keep(a.convertShape(TO_INT, INTS, 0));
      keep(a.convertShape(TO_LONG, LONGS, 0));
      keep(b.convertShape(TO_FLOAT, FLOATS, 0));
      keep(b.reinterpretShape(ByteVector.SPECIES_128, 0));
      // JDK 17 throws from this conversion.
      if (BIT_COUNT != null && a instanceof ByteVector bytes) keep(bytes.convert(ZERO_EXTEND_B2S, 1));
    }

    static void shuffles(Vector a, Vector b, int at) {
      keep(a.rearrange(VectorShuffle.fromArray(S, MAP, at)));
      keep(a.slice(at % S.length(), b));
      keep(load(SMALL, at).abs().min(S.broadcast(1)).selectFrom(b));
    }

    // These take only the operations of one type of lane each.
    static void memory(Vector a, Vector b, int at) {
      VectorMask m = a.lt(b);
      int last = SIZE - 1 - at % S.length();
      VectorMask inRange = S.indexInRange(last, SIZE);
      if (a instanceof ByteVector v) {
        byte[] out = new byte[SIZE];
        v.withLane(1, v.lane(at % S.length())).intoArray(out, at, m);
        ByteVector.fromArray(S, (byte[]) A, last, inRange).intoArray(out, last, inRange);
        keep(out);
      } else if (a instanceof FloatVector v) {
        float[] out = new float[SIZE];
        v.withLane(1, v.lane(at % S.length())).intoArray(out, at, m);
        FloatVector.fromArray(S, (float[]) A, last, inRange).intoArray(out, last, inRange);
        keep(out);
        keep(FloatVector.fromArray(S, (float[]) A, at, MAP, at));
      } else if (a instanceof LongVector) {
        keep(LongVector.fromArray(S, (long[]) A, at, MAP, at).add(LongVector.fromArray(S, (long[]) B, at, m)));
      }
    }

    // The last round fails a guard while vectors and a mask are live, and then changes the class that the loop carries.
    static void carried(Vector a, Vector b, int at) {
      Vector sum = S.zero();
      VectorMask m = a.lt(b);
      for (int i = 0; i < 8; i++) {
        sum = sum.add(load(SMALL, at + i), m);
        m = m.not();
        if (8 * at + i == 8 * ROUNDS - 5) keep(sum);
        if (8 * at + i == 8 * ROUNDS - 1) sum = sum.reinterpretAsBytes();
      }
      keep(sum);
      keep(m);
    }

    public void accept(int at) {
      Vector a = load(A, at), b = load(B, at);
      arithmetic(a, b, at);
      if (WHOLE) bits(a, b, at);
      masks(a, b, at);
      reductions(a, b, at);
      conversions(a, b, at);
      shuffles(a, b, at);
      memory(a, b, at);
      carried(a, b, at);
    }
  }

  static Object contentsOf(Object result) {
    return result instanceof Vector v ? v.toArray() : result instanceof VectorMask m ? m.toArray() : result;
  }

  static void print() throws Exception {
    byte[] template = VectorApi.class.getResourceAsStream("VectorApi$Operations.class").readAllBytes();
    for (VectorSpecies<?> species : List.of(ByteVector.SPECIES_64, ByteVector.SPECIES_256, ByteVector.SPECIES_512,
        ShortVector.SPECIES_256, IntVector.SPECIES_128, IntVector.SPECIES_512, LongVector.SPECIES_256,
        FloatVector.SPECIES_64, FloatVector.SPECIES_256, DoubleVector.SPECIES_128, DoubleVector.SPECIES_512)) {
      nextSpecies = species;
      Class<?> copy = MethodHandles.lookup().defineHiddenClass(template, true).lookupClass();
      IntConsumer operations = (IntConsumer) copy.getConstructor().newInstance();
      for (int at = 0; at < ROUNDS; at++) {
        operations.accept(at);
        if (at >= ROUNDS - 20) RESULTS.forEach(each -> System.out.print(Arrays.deepHashCode(new Object[] {contentsOf(each)}) + " "));
        RESULTS.clear();
      }
      System.out.println(species);
    }
  }

  static float dot(float[] a) {
    FloatVector sum = FloatVector.zero(FloatVector.SPECIES_128);
    for (int i = 0; i < a.length; i += 4) {
      FloatVector v = FloatVector.fromArray(FloatVector.SPECIES_128, a, i);
      sum = v.fma(v.blend(v.neg(), v.lt(0)), sum);
    }
    return sum.reduceLanes(ADD);
  }

  static void checkNoAllocation() {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    float[] ones = new float[400];
    Arrays.fill(ones, 1);
    for (int i = 0; i < 200; i++) dot(ones);
    long before = threads.getCurrentThreadAllocatedBytes();
    float total = 0;
    for (int i = 0; i < 1000; i++) total += dot(ones);
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;
    Check.that(total == 400_000, "the products");
    Check.that(allocated < 16_000, "less than a box for each call, but " + allocated + " bytes");
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      if (args[0].equals("print")) print();
      else checkNoAllocation();
      return;
    }
    String module = "--add-modules=jdk.incubator.vector";
    String expected = Launch.job(VectorApi.class, "print", module, "-Xint").out();
    Check.contains(expected, "Species[double, 8");
    for (String option : List.of("-XX:UseAVX=3", "-XX:UseAVX=2")) {
      Launch run = Launch.job(VectorApi.class, "print", module, option, "-Xjit:count=1,sync,verify,verbose", "-XX:CompileCommand=quiet",
          "-XX:CompileCommand=compileonly,VectorApi$Operations*::*", "-XX:CompileCommand=inline,VectorApi$Operations*::load");
      Check.that(run.status() == 0, run.err());
      long optimised = run.err().lines().filter(line -> line.contains(" optimised ") && line.contains(".reductions(")).count();
      Check.that(optimised >= expected.lines().count(), "each species is compiled");
      Check.equal(expected.lines().toList(), run.out().lines().toList());
    }
    Launch run = Launch.job(VectorApi.class, "allocation", module, "-Xjit:count=2,sync,verify");
    Check.that(run.status() == 0, run.err());
  }
}
