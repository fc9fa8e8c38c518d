// Small, hot methods of the JDK that are quicker in C++ than interpreted or through JNI, with the same results.
#include <bit>
#include <cmath>

#include "vm/jdk/core_natives.h"

namespace vm {
namespace {

template <typename To, typename From>
To sameBits(From value) {
  return std::bit_cast<To>(value);
}

double squareRoot(double value) { return std::sqrt(value); }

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
  natives.bindLeaf<multiplyHigh>("java/lang/Math", "multiplyHigh");
}

}  // namespace vm
