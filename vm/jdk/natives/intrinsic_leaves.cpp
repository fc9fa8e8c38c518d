// Small, hot methods of the JDK that are quicker as C++ leaves than interpreted or through JNI. A leaf is a native that
// runs with no frame and reaches no safepoint, so it may use raw pointers into the heap.
#include <zlib.h>

#include <bit>

#include "vm/jdk/natives/natives.h"

#include "vm/known/tables/intrinsics.h"

namespace vm {
namespace {

template <typename To, typename From>
To sameBits(From value) {
  return std::bit_cast<To>(value);
}

// The Java callers have already checked that the range lies within the array.
template <uLong (*Update)(uLong, const Bytef*, uInt)>
int32_t checksumBytes(int32_t sum, Array* bytes, int32_t start, int32_t count) {
  return static_cast<int32_t>(Update(static_cast<uint32_t>(sum), bytes->elements<Bytef>().data() + start, count));
}

template <uLong (*Update)(uLong, const Bytef*, uInt)>
int32_t checksumByte(int32_t sum, int32_t value) {
  const auto byte = static_cast<Bytef>(value);
  return static_cast<int32_t>(Update(static_cast<uint32_t>(sum), &byte, 1));
}

}  // namespace

void bindIntrinsicLeaves(NativeTable& natives) {
  natives.bindLeaf<sameBits<int32_t, float>>(Intrinsic::Float_floatToRawIntBits);
  natives.bindLeaf<sameBits<float, int32_t>>(Intrinsic::Float_intBitsToFloat);
  natives.bindLeaf<sameBits<int64_t, double>>(Intrinsic::Double_doubleToRawLongBits);
  natives.bindLeaf<sameBits<double, int64_t>>(Intrinsic::Double_longBitsToDouble);
  natives.bindLeaf<checksumByte<crc32>>(Intrinsic::CRC32_update);
  natives.bindLeaf<checksumBytes<crc32>>(Intrinsic::CRC32_updateBytes0);
  natives.bindLeaf<checksumByte<adler32>>(Intrinsic::Adler32_update);
  natives.bindLeaf<checksumBytes<adler32>>(Intrinsic::Adler32_updateBytes);
}

}  // namespace vm
