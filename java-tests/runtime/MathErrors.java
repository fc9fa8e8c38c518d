// modes: default int jit
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/** Math keeps to its stated errors, special cases and semi-monotonicity. An argument multiplies the number of trials. */
public class MathErrors {
  static final MathContext DIGITS = new MathContext(40);
  static final BigDecimal LN2 = lnNearOne(BigDecimal.valueOf(2));
  static final BigDecimal LN10 = ln(10);
  static final Random random = new Random(1);
  static final double[] SPECIAL = {0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, Double.NaN, Double.POSITIVE_INFINITY,
      Double.NEGATIVE_INFINITY, Double.MIN_VALUE, -Double.MIN_VALUE, Double.MAX_VALUE, -Double.MAX_VALUE, 0x1p53, -0x1p53};
  static int scale = 1;

  record Function(String name, DoubleUnaryOperator quick, DoubleUnaryOperator strict) {}

  static final Function SIN = new Function("sin", Math::sin, StrictMath::sin), COS = new Function("cos", Math::cos, StrictMath::cos),
      TAN = new Function("tan", Math::tan, StrictMath::tan), EXP = new Function("exp", Math::exp, StrictMath::exp),
      LOG = new Function("log", Math::log, StrictMath::log), LOG10 = new Function("log10", Math::log10, StrictMath::log10);

  static final Function CBRT = new Function("cbrt", Math::cbrt, StrictMath::cbrt), TANH = new Function("tanh", Math::tanh, StrictMath::tanh);

  static Function power(double exponent) {
    return new Function("x^" + exponent, x -> Math.pow(x, exponent), x -> StrictMath.pow(x, exponent));
  }

  static BigDecimal lnNearOne(BigDecimal x) {
    BigDecimal z = x.subtract(BigDecimal.ONE).divide(x.add(BigDecimal.ONE), DIGITS);
    BigDecimal square = z.multiply(z, DIGITS), sum = BigDecimal.ZERO;
    for (int k = 49; k > 0; k -= 2) sum = sum.multiply(square, DIGITS).add(BigDecimal.valueOf(2).divide(BigDecimal.valueOf(k), DIGITS));
    return sum.multiply(z, DIGITS);
  }

  static BigDecimal ln(double x) {
    int exponent = Math.getExponent(x * 0.7) + 1;
    return lnNearOne(new BigDecimal(Math.scalb(x, -exponent))).add(LN2.multiply(BigDecimal.valueOf(exponent)));
  }

  /** Both are less than an ulp from the exact result, so they are equal or neighbours. */
  static void agrees(Function f, double x) {
    double quick = f.quick.applyAsDouble(x), strict = f.strict.applyAsDouble(x);
    boolean isSpecial = strict == 0 || Math.abs(strict) == 1 || !Double.isFinite(strict);
    if (Double.compare(quick, strict) == 0 || (Math.nextAfter(strict, quick) == quick && quick != strict && !isSpecial)) return;
    throw new AssertionError(f.name + " of " + Double.toHexString(x) + " is " + quick + ", not " + strict);
  }

  static void commonLogarithms() {
    for (int n = 0; n <= 22; n++) Check.equal((double) n, Math.log10(Double.parseDouble("1e" + n)));
    for (int i = 0; i < 300 * scale; i++) {
      double x = i % 3 == 0 ? 1 + Math.scalb(random.nextDouble() - 0.5, -random.nextInt(40))
          : Math.scalb(1 + random.nextDouble(), i % 3 == 1 ? random.nextInt(3) - 1 : random.nextInt(2000) - 1000);
      double result = Math.log10(x);
      double error = new BigDecimal(result).subtract(ln(x).divide(LN10, DIGITS)).doubleValue() / Math.ulp(result);
      Check.that(Math.abs(error) < 0.51, "log10 of " + x + " is off by " + error);
    }
  }

  static BigInteger arctangentOfInverse(int n, int bits) {
    BigInteger sum = BigInteger.ZERO, term = BigInteger.ONE.shiftLeft(bits).divide(BigInteger.valueOf(n));
    for (int k = 1; term.signum() != 0; k += 2, term = term.divide(BigInteger.valueOf(-n * n))) sum = sum.add(term.divide(BigInteger.valueOf(k)));
    return sum;
  }

  /** The continued fraction of 2^e / (pi/2) gives the multiples of 2^e that come nearest to a multiple of pi/2. */
  static void anglesNearMultiplesOfHalfPi() {
    int bits = 1400;
    BigInteger halfPi = arctangentOfInverse(2, bits).add(arctangentOfInverse(3, bits)).shiftLeft(1);
    for (int exponent = -52; exponent <= 970; exponent += exponent < 0 || scale > 1 ? 1 : 7) {
      BigInteger above = halfPi, below = BigInteger.ONE.shiftLeft(bits + exponent).mod(halfPi);
      for (long previous = 0, multiple = 1; multiple < 1L << 53;) {
        for (Function f : new Function[] {SIN, COS, TAN}) agrees(f, Math.scalb((double) multiple, exponent));
        BigInteger[] step = above.divideAndRemainder(below);
        above = below;
        below = step[1];
        BigInteger next = step[0].multiply(BigInteger.valueOf(multiple)).add(BigInteger.valueOf(previous));
        previous = multiple;
        multiple = next.bitLength() > 53 ? Long.MAX_VALUE : next.longValue();
      }
    }
  }

  /** Only where the result steps to the next double can rounding errors reverse it, so this looks for such steps. */
  static void monotonic(Function f, int direction, double origin, int sign, int leastExponent, int mostExponent) {
    for (int i = 0; i < 200 * scale; i++) {
      double offset = sign * Math.scalb(1 + random.nextDouble(), leastExponent + random.nextInt(mostExponent - leastExponent + 1));
      double low = origin + offset, high = origin + offset * 1.01, first = f.quick.applyAsDouble(low);
      for (double middle; (middle = (low + high) / 2) != low && middle != high;) {
        if (f.quick.applyAsDouble(middle) == first) low = middle;
        else high = middle;
      }
      double x = low - 4 * Math.ulp(low);
      for (int step = 0; step < 8; step++) {
        double rise = f.quick.applyAsDouble(Math.nextUp(x)) - f.quick.applyAsDouble(x);
        if (rise * direction < 0) throw new AssertionError(f.name + " turns back after " + Double.toHexString(x));
        x = Math.nextUp(x);
      }
    }
  }

  public static void main(String[] args) {
    if (args.length > 0) scale = Integer.parseInt(args[0]);
    for (double x : SPECIAL) {
      for (Function f : new Function[] {SIN, COS, TAN, EXP, LOG, LOG10, CBRT}) agrees(f, x);
      if (!(Math.abs(x) >= 0.5 && Math.abs(x) <= 3)) agrees(TANH, x);
      for (double exponent : SPECIAL) agrees(power(exponent), x);
    }
    for (int base = -40; base <= 40; base++) {
      for (long exact = 1, n = 0; n < 10; exact *= base, n++) Check.equal((double) exact, Math.pow(base, n));
    }
    for (double x = 1e-3; x < 1e3; x *= 1.0003) Check.equal(Math.sqrt(x), Math.pow(x, 0.5));
    for (int i = 0; i < 3000 * scale; i++) {
      double x = Math.scalb(random.nextDouble() - 0.5, random.nextInt(56) - 30);
      for (Function f : new Function[] {SIN, COS, TAN, CBRT}) agrees(f, x);
      agrees(CBRT, Math.scalb(x, random.nextInt(2000) - 1020));
      Check.equal((double) i, Math.cbrt((double) i * i * i));
      Check.that(Math.abs(Math.tanh(x) - StrictMath.tanh(x)) <= 3 * Math.ulp(StrictMath.tanh(x)), "tanh of " + x);
    }
    commonLogarithms();
    anglesNearMultiplesOfHalfPi();
    monotonic(SIN, 1, 0, 1, -30, -1);
    monotonic(SIN, -1, Math.PI / 2, 1, -26, 0);
    monotonic(COS, -1, 0, 1, -26, 0);
    monotonic(COS, 1, Math.PI, 1, -26, 0);
    monotonic(TAN, 1, 0, 1, -30, -1);
    monotonic(EXP, 1, 0, 1, -46, 3);
    monotonic(EXP, 1, 0, -1, -46, 3);
    monotonic(LOG, 1, 0, 1, -100, 100);
    monotonic(LOG10, 1, 0, 1, -100, 100);
    for (double exponent : new double[] {1e-9, 1e-3, 0.01, 1 / 3.0}) monotonic(power(exponent), 1, 0, 1, -100, 100);
    monotonic(new Function("1.001^x", x -> Math.pow(1.001, x), null), 1, 0, 1, -20, 10);
  }
}
