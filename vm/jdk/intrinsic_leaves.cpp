// Small, hot methods of the JDK that are quicker in C++ than interpreted or through JNI.
#include <zlib.h>

#include <bit>
#include <cmath>
#include <limits>

#include "vm/jdk/natives.h"

namespace vm {
namespace {

template <typename To, typename From>
To sameBits(From value) {
  return std::bit_cast<To>(value);
}

double squareRoot(double value) { return std::sqrt(value); }

// Math may differ from StrictMath within one ulp, and the C library's functions are within that.
template <double (*Function)(double)>
double elementary(double value) {
  return Function(value);
}

double power(double base, double exponent) {
  if (exponent == 2) return base * base;
  // C gives 1 for these.
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  return exponent == 0 ? 1 : std::pow(base, exponent);
}

// The callers have checked the range.
template <uLong (*Update)(uLong, const Bytef*, uInt)>
int32_t checksumBytes(int32_t sum, Array* bytes, int32_t start, int32_t count) {
  return static_cast<int32_t>(Update(static_cast<uint32_t>(sum), bytes->elements<Bytef>().data() + start, count));
}

template <uLong (*Update)(uLong, const Bytef*, uInt)>
int32_t checksumByte(int32_t sum, int32_t value) {
  const auto byte = static_cast<Bytef>(value);
  return static_cast<int32_t>(Update(static_cast<uint32_t>(sum), &byte, 1));
}

int64_t multiplyHigh(int64_t left, int64_t right) {
  return static_cast<int64_t>(__extension__ static_cast<__int128>(left) * right >> 64);
}

}  // namespace

void bindIntrinsicLeaves(NativeTable& natives) {
  natives.bindLeaf<sameBits<int32_t, float>>("java/lang/Float", "floatToRawIntBits");
  natives.bindLeaf<sameBits<float, int32_t>>("java/lang/Float", "intBitsToFloat");
  natives.bindLeaf<sameBits<int64_t, double>>("java/lang/Double", "doubleToRawLongBits");
  natives.bindLeaf<sameBits<double, int64_t>>("java/lang/Double", "longBitsToDouble");
  natives.bindLeaf<squareRoot>("java/lang/StrictMath", "sqrt");
  natives.bindLeaf<squareRoot>("java/lang/Math", "sqrt");
  natives.bindLeaf<elementary<::sin>>("java/lang/Math", "sin");
  natives.bindLeaf<elementary<::cos>>("java/lang/Math", "cos");
  natives.bindLeaf<elementary<::tan>>("java/lang/Math", "tan");
  natives.bindLeaf<elementary<::exp>>("java/lang/Math", "exp");
  natives.bindLeaf<elementary<::log>>("java/lang/Math", "log");
  natives.bindLeaf<elementary<::log10>>("java/lang/Math", "log10");
  natives.bindLeaf<power>("java/lang/Math", "pow");
  natives.bindLeaf<checksumByte<crc32>>("java/util/zip/CRC32", "update");
  natives.bindLeaf<checksumBytes<crc32>>("java/util/zip/CRC32", "updateBytes0");
  natives.bindLeaf<checksumByte<adler32>>("java/util/zip/Adler32", "update");
  natives.bindLeaf<checksumBytes<adler32>>("java/util/zip/Adler32", "updateBytes");
  natives.bindLeaf<multiplyHigh>("java/lang/Math", "multiplyHigh");
}

}  // namespace vm
