// The hash code of strings and arrays: h = 31 h + element, for each element in turn.
//
// That sum is a polynomial in 31, so it can be split by position. Each of eight lanes sums every eighth element, in
// powers of 31^8, and the lanes are then weighted by 31^7 ... 31^0 and added.
#include <immintrin.h>

#include "jit/library/helpers.h"
#include "vm/model/class.h"

namespace jit {
namespace {

constexpr uint32_t kBase = 31;
constexpr int kLanes = 8;
constexpr int kVectors = 4;  // a multiplication is slow, so several sums grow side by side

constexpr uint32_t powerOf(int exponent) { return exponent == 0 ? 1 : kBase * powerOf(exponent - 1); }

template <typename T>
[[gnu::target("avx2")]] __m256i loadWidened(const T* at) {
  const auto* narrow = reinterpret_cast<const __m128i*>(at);
  if constexpr (std::is_same_v<T, uint8_t>) return _mm256_cvtepu8_epi32(_mm_loadl_epi64(narrow));
  if constexpr (std::is_same_v<T, int8_t>) return _mm256_cvtepi8_epi32(_mm_loadl_epi64(narrow));
  if constexpr (std::is_same_v<T, uint16_t>) return _mm256_cvtepu16_epi32(_mm_loadu_si128(narrow));
  if constexpr (std::is_same_v<T, int16_t>) return _mm256_cvtepi16_epi32(_mm_loadu_si128(narrow));
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
}

// Returns sums * 31^Exponent + more, in each lane.
template <int Exponent>
[[gnu::target("avx2")]] __m256i advance(__m256i sums, __m256i more) {
  constexpr auto kFactor = static_cast<int32_t>(powerOf(Exponent));
  return _mm256_add_epi32(_mm256_mullo_epi32(sums, _mm256_set1_epi32(kFactor)), more);
}

// Hashes as many whole vectors as there are, and moves `at` past them.
template <typename T>
[[gnu::target("avx2")]] uint32_t hashVectors(const T*& at, const T* end, uint32_t hash) {
  // The hash so far counts as the element before the first.
  __m256i sums = _mm256_setr_epi32(0, 0, 0, 0, 0, 0, 0, static_cast<int32_t>(hash));
  constexpr ptrdiff_t kStep = ptrdiff_t{kVectors} * kLanes;
  if (end - at >= 2 * kStep) {
    __m256i parts[kVectors] = {};
    for (parts[kVectors - 1] = sums; end - at >= kStep; at += kStep) {
#pragma GCC unroll 4
      for (ptrdiff_t i = 0; i < kVectors; ++i) parts[i] = advance<kStep>(parts[i], loadWidened(at + i * kLanes));
    }
    sums = advance<kLanes>(advance<kLanes>(advance<kLanes>(parts[0], parts[1]), parts[2]), parts[3]);
  }
  for (; end - at >= kLanes; at += kLanes) sums = advance<kLanes>(sums, loadWidened(at));
  static constexpr uint32_t kWeights[kLanes] = {powerOf(7), powerOf(6), powerOf(5), powerOf(4),
                                                powerOf(3), powerOf(2), powerOf(1), powerOf(0)};
  sums = _mm256_mullo_epi32(sums, loadWidened(kWeights));
  __m128i total = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
  total = _mm_hadd_epi32(total, total);
  return _mm_cvtsi128_si32(_mm_hadd_epi32(total, total));
}

// `element` is the type that the array must have. A string keeps its two-byte characters in an array of bytes.
template <typename T>
int64_t hashElements(vm::Array* array, vm::Type element, int32_t from, int32_t count, uint32_t hash) {
  const int unit = sizeof(T) >> vm::sizeShiftOf(element);
  if (array->type().elementType() != element || !holds(array, from, count, unit)) return kDeclined;
  const T* at = elementsOf<T>(array) + from;
  const T* end = at + count;
  if (count >= 2 * kLanes) hash = hashVectors(at, end, hash);
  for (; at != end; ++at) hash = kBase * hash + *at;
  return hash;
}

// `kind` is an operand of the newarray instruction (JVMS 6.5), where T_BOOLEAN stands for unsigned bytes.
int64_t hashCode(vm::Array* array, int32_t from, int32_t count, int32_t initial, int32_t kind) {
  enum Kind : uint8_t { UnsignedBytes = 4, Chars = 5, Bytes = 8, Shorts = 9, Ints = 10 };
  if (array == nullptr || !array->type().isArray()) return kDeclined;
  switch (kind) {
    case UnsignedBytes:
      return hashElements<uint8_t>(array, vm::Type::Byte, from, count, initial);
    case Chars: {
      const bool isString = array->type().elementType() == vm::Type::Byte;
      return hashElements<uint16_t>(array, isString ? vm::Type::Byte : vm::Type::Char, from, count, initial);
    }
    case Bytes:
      return hashElements<int8_t>(array, vm::Type::Byte, from, count, initial);
    case Shorts:
      return hashElements<int16_t>(array, vm::Type::Short, from, count, initial);
    case Ints:
      return hashElements<int32_t>(array, vm::Type::Int, from, count, initial);
    default:
      return kDeclined;
  }
}

}  // namespace

void addHashHelpers(LibraryHelpers& helpers) {
  helpers.push_back({vm::Intrinsic::ArraysSupport_vectorizedHashCode, function(hashCode)});
}

}  // namespace jit
