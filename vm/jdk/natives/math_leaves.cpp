// The functions of java.lang.Math that may differ from StrictMath. Each must be within one ulp of the exact result, and
// must not move against the exact function between neighbouring arguments. The C library meets that except where
// this file steps in. The interpreter and compiled code call the same functions, so they agree.
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "vm/jdk/natives/natives.h"

#include "vm/known/tables/intrinsics.h"

namespace vm {
namespace {

// Eleven bits more than a double, so that a few roundings together stay far below one ulp.
using Extended = long double;
static_assert(std::numeric_limits<Extended>::digits >= 64);

double squareRoot(double value) { return std::sqrt(value); }
double exponential(double value) { return std::exp(value); }
double logarithm(double value) { return std::log(value); }

double power(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 0.5 && base > 0) return std::sqrt(base);
  // C gives 1 for these.
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  return exponent == 0 ? 1 : std::pow(base, exponent);
}

// The C library reduces a huge angle by a multiple of pi/2 with too few bits for the case that nearly all of them
// cancel. That case shows as a result near zero or infinity, and is done again by the slower function, which reduces
// exactly.
template <double (*Quick)(double), Extended (*Careful)(Extended)>
double trigonometric(double angle) {
  constexpr double kLargestSafeAngle = 0x1p26;
  constexpr double kNearZero = 0x1p-24;
  double result = Quick(angle);
  bool mayHaveCancelled = std::abs(result) < kNearZero || std::abs(result) > 1 / kNearZero;
  if (mayHaveCancelled && std::abs(angle) > kLargestSafeAngle) [[unlikely]]
    return static_cast<double>(Careful(angle));
  return result;
}

// The C library's log10 is off by up to 1.6 ulps. This one writes x as 2^k * m with m near 1, and takes from a table a
// number c near 1/m. Then log x = k log 2 - log c + log(m c), and m c is so near 1 that a short series gives its log.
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
  // About 0.75, and such that 1 is in the middle of a row. That row's logarithm is 0, so nothing cancels near 1.
  static constexpr uint64_t kLeastMantissa = std::bit_cast<uint64_t>(0.75) + (uint64_t{1} << (kRowShift - 1));
  static constexpr Extended kLog10OfE = 0.434294481903251827651128918916605082L;
  static constexpr Extended kLog10Of2 = 0.301029995663981195213738894724493027L;

  // log x = 2 atanh((x - 1) / (x + 1)), summed from its smallest term.
  static constexpr Extended log10BySeries(Extended x) {
    Extended z = (x - 1) / (x + 1);
    Extended sum = 0;
    for (int k = 41; k > 0; k -= 2) sum = sum * z * z + Extended{1} / k;
    return 2 * z * sum * kLog10OfE;
  }

  static constexpr std::array<Row, kRows> makeTable() {
    std::array<Row, kRows> table{};
    for (size_t i = 0; i < kRows; ++i) {
      auto middle = std::bit_cast<double>(kLeastMantissa + ((2 * i + 1) << (kRowShift - 1)));
      double reciprocal = static_cast<int>(512 / middle + 0.5) / 512.0;  // NOLINT(bugprone-incorrect-roundings)
      Extended log = -log10BySeries(reciprocal);
      table[i] = {reciprocal, static_cast<double>(log), static_cast<double>(log - static_cast<double>(log))};
    }
    return table;
  }
};

double CommonLogarithm::of(double value) {
  if (!(value > 0 && value < std::numeric_limits<double>::infinity())) return std::log(value);  // the same cases
  constexpr int kSubnormalShift = 54;
  bool isSubnormal = value < std::numeric_limits<double>::min();
  uint64_t offset = std::bit_cast<uint64_t>(isSubnormal ? value * 0x1p54 : value) - kLeastMantissa;
  int64_t exponent = (static_cast<int64_t>(offset) >> kFractionBits) - (isSubnormal ? kSubnormalShift : 0);
  offset &= (uint64_t{1} << kFractionBits) - 1;
  static constexpr std::array<Row, kRows> kTable = makeTable();
  const Row& row = kTable[offset >> kRowShift];
  // This is exact, because the reciprocal has only ten bits.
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
  natives.bindLeaf<trigonometric<::sin, ::sinl>>(Intrinsic::Math_sin);
  natives.bindLeaf<trigonometric<::cos, ::cosl>>(Intrinsic::Math_cos);
  natives.bindLeaf<trigonometric<::tan, ::tanl>>(Intrinsic::Math_tan);
  natives.bindLeaf<exponential>(Intrinsic::Math_exp);
  natives.bindLeaf<logarithm>(Intrinsic::Math_log);
  natives.bindLeaf<CommonLogarithm::of>(Intrinsic::Math_log10);
  natives.bindLeaf<power>(Intrinsic::Math_pow);
  natives.bindLeaf<multiplyHigh>(Intrinsic::Math_multiplyHigh);
}

}  // namespace vm
