// The functions of java.lang.Math whose results may differ from StrictMath's. Math's specification requires each result
// to be within one ulp (unit in the last place) of the exact result. It also requires semi-monotonicity: where the
// exact function rises, the approximation must not fall, and the reverse. The C library meets both rules except in the
// cases that this file handles. The interpreter and compiled code call the same functions, so their results agree.
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "vm/jdk/natives/natives.h"
#include "vm/jdk/natives/quick_math.h"

#include "vm/known/tables/intrinsics.h"

namespace vm {
namespace {

// This type has eleven more bits of precision than a double, so the error of a few roundings stays far below one ulp.
using Extended = long double;
static_assert(std::numeric_limits<Extended>::digits >= 64);

double squareRoot(double value) { return std::sqrt(value); }
double exponential(double value) { return std::exp(value); }
double logarithm(double value) { return std::log(value); }

double power(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 0.5 && base > 0) return std::sqrt(base);
  // Java specifies NaN when the base is 1 or -1 and the exponent is infinite or NaN. C's pow can give 1.
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  return exponent == 0 ? 1 : std::pow(base, exponent);
}

// The C library reduces a huge angle by a multiple of pi/2, and keeps too few bits for the case in which nearly all of
// them cancel. That case shows as a result near zero or infinity. It is then recomputed by `Careful`, the slower
// extended-precision function, which reduces exactly.
template <double (*Usual)(double), Extended (*Careful)(Extended)>
double trigonometric(double angle) {
  constexpr double kLargestSafeAngle = 0x1p26;
  constexpr double kNearZero = 0x1p-24;
  double result = Usual(angle);
  bool mayHaveCancelled = std::abs(result) < kNearZero || std::abs(result) > 1 / kNearZero;
  if (mayHaveCancelled && std::abs(angle) > kLargestSafeAngle) [[unlikely]]
    return static_cast<double>(Careful(angle));
  return result;
}

double carefulCubeRoot(double value) { return static_cast<double>(std::cbrt(Extended{value})); }

template <double (*Quick)(double), double (*Otherwise)(double)>
double quickly(double value) {
  const double result = __builtin_cpu_supports("fma") ? Quick(value) : std::numeric_limits<double>::quiet_NaN();
  return std::isnan(result) ? Otherwise(value) : result;
}

// The C library's log10 is off by up to 1.6 ulps. This class writes x as 2^k * m with m near 1, and takes from a table
// a number c near 1/m. Then log x = k log 2 - log c + log(m c), and m c is so near 1 that a short series gives its log.
class CommonLogarithm {
 public:
  static double of(double value);

 private:
  struct Row {
    double reciprocal;
    double logHigh;  // these two add up to -log10(reciprocal)
    double logLow;
  };

  static constexpr int kFractionBits = 52;
  static constexpr size_t kRows = 128;
  static constexpr int kRowShift = kFractionBits - std::countr_zero(kRows);
  // The least value of m is about 0.75, chosen so that 1 lies in the middle of a row. That row's logarithm is 0, so
  // there is no cancellation for arguments near 1.
  static constexpr uint64_t kLeastMantissa = std::bit_cast<uint64_t>(0.75) + (uint64_t{1} << (kRowShift - 1));
  // Each reciprocal is rounded to a multiple of 1 / kReciprocalScale, so that it has at most ten significant bits.
  static constexpr double kReciprocalScale = 512;
  static constexpr int kLastSeriesPower = 41;
  static constexpr Extended kLog10OfE = 0.434294481903251827651128918916605082L;
  static constexpr Extended kLog10Of2 = 0.301029995663981195213738894724493027L;

  // log x = 2 atanh((x - 1) / (x + 1)), summed from its smallest term.
  static constexpr Extended log10BySeries(Extended x) {
    Extended z = (x - 1) / (x + 1);
    Extended sum = 0;
    for (int k = kLastSeriesPower; k > 0; k -= 2) sum = sum * z * z + Extended{1} / k;
    return 2 * z * sum * kLog10OfE;
  }

  static constexpr std::array<Row, kRows> makeTable() {
    std::array<Row, kRows> table{};
    for (size_t i = 0; i < kRows; ++i) {
      auto middle = std::bit_cast<double>(kLeastMantissa + ((2 * i + 1) << (kRowShift - 1)));
      // NOLINTNEXTLINE(bugprone-incorrect-roundings)
      double reciprocal = static_cast<int>(kReciprocalScale / middle + 0.5) / kReciprocalScale;
      Extended log = -log10BySeries(reciprocal);
      table[i] = {reciprocal, static_cast<double>(log), static_cast<double>(log - static_cast<double>(log))};
    }
    return table;
  }
};

double CommonLogarithm::of(double value) {
  // For zero, negative numbers, infinity and NaN, log and log10 give the same results.
  if (!(value > 0 && value < std::numeric_limits<double>::infinity())) return std::log(value);
  constexpr int kSubnormalShift = 54;
  bool isSubnormal = value < std::numeric_limits<double>::min();
  uint64_t offset = std::bit_cast<uint64_t>(isSubnormal ? value * 0x1p54 : value) - kLeastMantissa;
  int64_t exponent = (static_cast<int64_t>(offset) >> kFractionBits) - (isSubnormal ? kSubnormalShift : 0);
  offset &= (uint64_t{1} << kFractionBits) - 1;
  static constexpr std::array<Row, kRows> kTable = makeTable();
  const Row& row = kTable[offset >> kRowShift];
  // The product is exact: m has 53 bits and the reciprocal at most ten, and Extended holds 64.
  Extended r = Extended{std::bit_cast<double>(kLeastMantissa + offset)} * row.reciprocal - 1;
  // The terms of log(1 + r) after the first are small enough for double precision.
  auto s = static_cast<double>(r);
  double s2 = s * s;
  double rest =
      s2 * ((-1. / 2 + s * (1. / 3)) + s2 * ((-1. / 4 + s * (1. / 5)) + s2 * (-1. / 6 + s * (1. / 7) - s2 * (1. / 8))));
  Extended ofMantissa = (r + rest) * kLog10OfE + (Extended{row.logHigh} + row.logLow);
  return static_cast<double>(static_cast<Extended>(exponent) * kLog10Of2 + ofMantissa);
}

int64_t multiplyHigh(int64_t left, int64_t right) {
  return static_cast<int64_t>(__extension__ static_cast<__int128>(left) * right >> 64);
}

}  // namespace

void bindMathLeaves(NativeTable& natives) {
  natives.bindLeaf<squareRoot>(Intrinsic::StrictMath_sqrt);
  natives.bindLeaf<squareRoot>(Intrinsic::Math_sqrt);
  natives.bindLeaf<quickly<quick_math::sine, trigonometric<::sin, ::sinl>>>(Intrinsic::Math_sin);
  natives.bindLeaf<quickly<quick_math::cosine, trigonometric<::cos, ::cosl>>>(Intrinsic::Math_cos);
  natives.bindLeaf<quickly<quick_math::tangent, trigonometric<::tan, ::tanl>>>(Intrinsic::Math_tan);
  // Where HotSpot gives StrictMath's results, as it does for these two before JDK 25, programs have come to expect
  // them.
  natives.bindLeaf<quickly<quick_math::hyperbolicTangent, ::tanh>>(Intrinsic::Math_tanh);
  natives.bindLeaf<quickly<quick_math::cubeRoot, carefulCubeRoot>>(Intrinsic::Math_cbrt);
  natives.bindLeaf<exponential>(Intrinsic::Math_exp);
  natives.bindLeaf<logarithm>(Intrinsic::Math_log);
  natives.bindLeaf<CommonLogarithm::of>(Intrinsic::Math_log10);
  natives.bindLeaf<power>(Intrinsic::Math_pow);
  natives.bindLeaf<multiplyHigh>(Intrinsic::Math_multiplyHigh);
}

}  // namespace vm
