// An argument is split into a multiple of a small step, whose function is in a table, and a rest so small that a short
// Taylor series serves. The table's value and the series' first term are added exactly, as a pair of doubles, because a
// fused multiply-add gives the rounding error of a product. The other terms are a thousand times smaller, and so are
// their errors. Only the last addition makes an error that counts, which is also why the results are semi-monotonic.
#include "vm/jdk/natives/quick_math.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#define WITH_FMA [[gnu::target("fma")]]

namespace vm::quick_math {
namespace {

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

// A number as the sum of two doubles, of which the second is much the smaller.
struct Pair {
  double high;
  double low;

  static constexpr Pair of(long double value) {
    return {static_cast<double>(value), static_cast<double>(value - static_cast<double>(value))};
  }
  // The same number, with as much as possible in the first double.
  [[nodiscard]] Pair normalized() const { return {high + low, high - (high + low) + low}; }
};

// The sum of x^n / n! for n = first, first + stride and so on. With a stride of two the signs alternate.
constexpr long double taylorSum(long double x, int first, int stride) {
  constexpr int kLastPower = 30;
  long double sum = 1;
  for (int n = first + kLastPower; n > first; n -= stride)
    sum = 1 + sum * (stride == 1 ? x / n : -x * x / (n * (n - 1)));
  return first == 0 ? sum : x * sum;
}

constexpr int kStepsInCircle = 128;
constexpr int kStepsInQuarter = kStepsInCircle / 4;
constexpr Pair kAngleStep{0x1.921fb54442d18p-5, 0x1.1a62633145c07p-59};  // 2 pi / kStepsInCircle
constexpr std::array<Pair, kStepsInCircle> kSines = [] {
  constexpr long double kStep = static_cast<long double>(kAngleStep.high) + kAngleStep.low;
  std::array<Pair, kStepsInCircle> sines{};
  for (int i = 0; i < kStepsInCircle; ++i) {
    const int inHalf = i % (2 * kStepsInQuarter);
    const int steps = inHalf <= kStepsInQuarter ? inHalf : 2 * kStepsInQuarter - inHalf;
    const long double sine = 2 * steps <= kStepsInQuarter ? taylorSum(steps * kStep, 1, 2)
                                                          : taylorSum((kStepsInQuarter - steps) * kStep, 0, 2);
    sines[i] = Pair::of(i == inHalf ? sine : -sine);
  }
  return sines;
}();

constexpr int kStepsInDoubling = 64;
constexpr Pair kExponentStep{0x1.62e42fefa39efp-7, 0x1.abc9e3b39803fp-62};  // log(2) / kStepsInDoubling
constexpr std::array<Pair, kStepsInDoubling> kExponentials = [] {
  std::array<Pair, kStepsInDoubling> powers{};
  for (int i = 0; i < kStepsInDoubling; ++i)
    powers[i] = Pair::of(taylorSum(i * (static_cast<long double>(kExponentStep.high) + kExponentStep.low), 0, 1));
  return powers;
}();

struct Reduced {
  uint32_t steps;  // modulo 2^32
  Pair rest;
};

WITH_FMA inline Reduced reduce(double value, const Pair& step) {
  constexpr double kRounder = 0x1.8p52;  // a sum with this has an integer in its last bits
  const double shifted = std::fma(value, 1 / step.high, kRounder);
  const double steps = shifted - kRounder;
  const double exact = std::fma(-steps, step.high, value);
  const double rest = std::fma(-steps, step.low, exact);
  return {static_cast<uint32_t>(std::bit_cast<uint64_t>(shifted)), {rest, std::fma(-steps, step.low, exact - rest)}};
}

// value + slope * rest + more, where the product is at most about half of the value, unless that is zero.
WITH_FMA inline Pair extrapolate(const Pair& value, const Pair& slope, const Pair& rest, double more) {
  const double high = std::fma(slope.high, rest.high, value.high);
  const double error = std::fma(slope.high, rest.high, value.high - high);
  return {high, more + (error + std::fma(slope.high, rest.low, std::fma(slope.low, rest.high, value.low)))};
}

// sin(a + r) = sin a + r cos a + (cos r - 1) sin a + (sin r - r) cos a
WITH_FMA inline Pair sineOf(const Reduced& angle, uint32_t moreSteps) {
  const Pair& sine = kSines[(angle.steps + moreSteps) % kStepsInCircle];
  const Pair& cosine = kSines[(angle.steps + moreSteps + kStepsInQuarter) % kStepsInCircle];
  const double r = angle.rest.high;
  const double r2 = r * r;
  const double ofCosine = std::fma(r2 * r2, std::fma(r2, 1. / 40320, -1. / 720), std::fma(r2, 1. / 24, -1. / 2));
  const double ofSine = std::fma(r2, std::fma(r2, -1. / 5040, 1. / 120), -1. / 6);
  return extrapolate(sine, cosine, angle.rest, r2 * std::fma(cosine.high * r, ofSine, sine.high * ofCosine));
}

WITH_FMA inline double quotient(const Pair& dividend, const Pair& divisor) {
  const Pair a = dividend.normalized();
  const Pair b = divisor.normalized();
  const double inverse = 1 / b.high;
  const double first = a.high * inverse;
  return std::fma(std::fma(-first, b.high, a.high) + std::fma(-first, b.low, a.low), inverse, first);
}

// The step has 107 bits, so the rest is wrong by at most 2^-87. That must be far below the last bit of the result.
bool isPrecise(double angle, const Pair& result) { return std::abs(angle) < 0x1p20 && std::abs(result.high) > 0x1p-20; }

WITH_FMA inline double shiftedSine(double angle, uint32_t moreSteps) {
  const Pair result = sineOf(reduce(angle, kAngleStep), moreSteps);
  return isPrecise(angle, result) ? result.high + result.low : kNotANumber;
}

WITH_FMA double tangentOf(double angle) {
  const Reduced reduced = reduce(angle, kAngleStep);
  const Pair sine = sineOf(reduced, 0);
  const Pair cosine = sineOf(reduced, kStepsInQuarter);
  return isPrecise(angle, sine) && isPrecise(angle, cosine) ? quotient(sine, cosine) : kNotANumber;
}

// tanh x = (e^2x - 1) / (e^2x + 1). The power of two in e^2x divides the ones instead.
WITH_FMA double hyperbolicTangentOf(double value) {
  constexpr int kFractionBits = 52;
  const double size = std::abs(value);
  if (!(size >= 0x1p-28)) return value;
  if (size > 22) return std::copysign(1, value);
  const auto [steps, rest] = reduce(2 * size, kExponentStep);
  const Pair& base = kExponentials[steps % kStepsInDoubling];
  const double r = rest.high;
  const double r2 = r * r;
  const double series =
      std::fma(r2, std::fma(r2, 1. / 720, std::fma(r, 1. / 120, 1. / 24)), std::fma(r, 1. / 6, 1. / 2));
  const auto [high, low] = extrapolate(base, base, rest, base.high * r2 * series);
  const auto one =
      std::bit_cast<double>(std::bit_cast<uint64_t>(1.) - (uint64_t{steps / kStepsInDoubling} << kFractionBits));
  const double less = high - one;
  const double more = high + one;
  return std::copysign(quotient({less, high - less - one + low}, {more, high - more + one + low}), value);
}

// For each of three binades in turn, and each of 64 equal parts of it: about the inverse of the cube root there. A
// float has so few bits that its square is exact in a double.
constexpr int kPartsInBinade = 64;
constexpr std::array<float, 3 * kPartsInBinade> kInverseRoots = [] {
  std::array<float, 3 * kPartsInBinade> inverses{};
  for (int i = 0; i < 3 * kPartsInBinade; ++i) {
    const double middle = (1 + (i % kPartsInBinade + 0.5) / kPartsInBinade) * (1 << i / kPartsInBinade);
    double inverse = 0.5;
    for (int step = 0; step < 10; ++step) inverse += inverse * (1 - middle * inverse * inverse * inverse) / 3;
    inverses[i] = static_cast<float>(inverse);
  }
  return inverses;
}();

// With y from that table and e = 1 - x y^3, the root of x is x y^2 (1 - e)^(-2/3).
WITH_FMA double cubeRootOf(double value) {
  constexpr int kFractionBits = 52;
  constexpr int kBias = 1023;  // of an exponent, and a multiple of three
  if (!std::isnormal(value)) [[unlikely]]
    return value == 0 || !std::isfinite(value) ? value : cubeRootOf(value * 0x1p300) * 0x1p-100;
  const auto part = static_cast<uint32_t>(std::bit_cast<uint64_t>(std::abs(value)) /
                                          ((uint64_t{1} << kFractionBits) / kPartsInBinade));
  const uint64_t doublings = part / kInverseRoots.size() - kBias / 3;
  const auto y = std::bit_cast<double>(std::bit_cast<uint64_t>(double{kInverseRoots[part % kInverseRoots.size()]}) -
                                       (doublings << kFractionBits));
  const double high = value * (y * y);
  const double low = std::fma(value, y * y, -high);
  const double signedY = std::copysign(y, value);
  const double e = std::fma(-low, signedY, std::fma(-high, signedY, 1));
  const double e2 = e * e;
  const double later = std::fma(e2, std::fma(e, 21505. / 59049, 7480. / 19683), std::fma(e, 2618. / 6561, 308. / 729));
  const double earlier = std::fma(e2, std::fma(e, 110. / 243, 40. / 81), std::fma(e, 5. / 9, 2. / 3));
  return high + std::fma(high * e, std::fma(e2 * e2, later, earlier), low);
}

}  // namespace

double sine(double angle) { return shiftedSine(angle, 0); }
double cosine(double angle) { return shiftedSine(angle, kStepsInQuarter); }
double tangent(double angle) { return tangentOf(angle); }
double hyperbolicTangent(double value) { return hyperbolicTangentOf(value); }
double cubeRoot(double value) { return cubeRootOf(value); }

}  // namespace vm::quick_math
