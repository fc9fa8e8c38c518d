// The hash code of strings and arrays: h = 31 h + element, for each element in turn.
//
// That sum is a polynomial in 31, so it can be split by position. Each of n lanes sums every n-th element, in powers of
// 31^n, and the lanes are then weighted by 31^(n-1) ... 31^0 and added. The compiler turns the loops over lanes into
// vector instructions.
#include <array>

#include "jit/library/helpers.h"
#include "vm/model/class.h"

namespace jit {
namespace {

using vm::Array;

constexpr uint32_t kBase = 31;
constexpr int kMostLanes = 128;

// From 31^kMostLanes down to 1.
constexpr std::array<uint32_t, kMostLanes + 1> kPowers = [] {
  std::array<uint32_t, kMostLanes + 1> powers{};
  powers[kMostLanes] = 1;
  for (int i = kMostLanes; i > 0; --i) powers[i - 1] = powers[i] * kBase;
  return powers;
}();

// Hashes as many whole rows of lanes as there are, and moves `at` past them.
template <int Lanes, typename T>
[[gnu::always_inline]] inline uint32_t hashRows(const T*& at, const T* end, uint32_t hash) {
  constexpr uint32_t kStep = kPowers[kMostLanes - Lanes];
  if (end - at < Lanes) return hash;
  std::array<uint32_t, Lanes> sums;
  for (int i = 0; i < Lanes; ++i) sums[i] = at[i];
  for (at += Lanes, hash *= kStep; end - at >= Lanes; at += Lanes, hash *= kStep) {
#pragma GCC unroll 4
    for (int i = 0; i < Lanes; ++i) sums[i] = sums[i] * kStep + at[i];
  }
  for (int i = 0; i < Lanes; ++i) hash += sums[i] * kPowers[kMostLanes - Lanes + 1 + i];
  return hash;
}

// A multiplication is slow, so a long array has several vectors of lanes that grow side by side.
template <int Lanes, typename T>
[[gnu::always_inline]] inline uint32_t hashRange(const T* at, const T* end, uint32_t hash) {
  hash = hashRows<16>(at, end, hashRows<Lanes>(at, end, hash));
  for (; end - at >= 4; at += 4) {
    const uint32_t* powers = &kPowers[kMostLanes - 4];
    hash = hash * powers[0] + (at[0] * powers[1] + at[1] * powers[2] + at[2] * powers[3] + at[3]);
  }
  for (; at != end; ++at) hash = kBase * hash + *at;
  return hash;
}

struct WithAvx2 {
  template <typename T>
  [[gnu::target("avx2")]] static uint32_t hash(const T* at, const T* end, uint32_t initial) {
    return hashRange<kMostLanes / 2>(at, end, initial);
  }
};

struct WithAvx512 {
  template <typename T>
  [[gnu::target("avx512f,avx512bw,avx512vl")]] static uint32_t hash(const T* at, const T* end, uint32_t initial) {
    return hashRange<kMostLanes>(at, end, initial);
  }
};

// `element` is the type that the array must have. A string keeps its two-byte characters in an array of bytes.
template <typename Vectors, typename T>
int64_t hashElements(Array* array, vm::Type element, int32_t from, int32_t count, uint32_t hash) {
  const int unit = sizeof(T) >> vm::sizeShiftOf(element);
  if (array->type().elementType() != element || !holds(array, from, count, unit)) return kDeclined;
  const T* at = elementsOf<T>(array) + from;
  return Vectors::hash(at, at + count, hash);
}

// JDK 17 has a method for each type, where later releases share the next function.
template <typename Vectors, typename T, uint32_t Initial>
int64_t hashWhole(Array* array) {
  if (array == nullptr) return kDeclined;
  const size_t bytes = static_cast<size_t>(array->length) << array->type().elementShift;
  return Vectors::hash(elementsOf<T>(array), elementsOf<T>(array) + bytes / sizeof(T), Initial);
}

// `kind` is an operand of the newarray instruction (JVMS 6.5), where T_BOOLEAN stands for unsigned bytes.
template <typename Vectors>
int64_t hashCode(Array* array, int32_t from, int32_t count, int32_t initial, int32_t kind) {
  enum Kind : uint8_t { UnsignedBytes = 4, Chars = 5, Bytes = 8, Shorts = 9, Ints = 10 };
  if (array == nullptr || !array->type().isArray()) return kDeclined;
  switch (kind) {
    case UnsignedBytes:
      return hashElements<Vectors, uint8_t>(array, vm::Type::Byte, from, count, initial);
    case Chars: {
      const bool isString = array->type().elementType() == vm::Type::Byte;
      return hashElements<Vectors, uint16_t>(array, isString ? vm::Type::Byte : vm::Type::Char, from, count, initial);
    }
    case Bytes:
      return hashElements<Vectors, int8_t>(array, vm::Type::Byte, from, count, initial);
    case Shorts:
      return hashElements<Vectors, int16_t>(array, vm::Type::Short, from, count, initial);
    case Ints:
      return hashElements<Vectors, int32_t>(array, vm::Type::Int, from, count, initial);
    default:
      return kDeclined;
  }
}

template <typename Vectors>
void addWith(LibraryHelpers& helpers) {
  using enum vm::Intrinsic;
  helpers.insert(helpers.end(), {
                                    {ArraysSupport_vectorizedHashCode, function(hashCode<Vectors>)},
                                    {StringLatin1_hashCode, function(hashWhole<Vectors, uint8_t, 0>)},
                                    {StringUTF16_hashCode, function(hashWhole<Vectors, uint16_t, 0>)},
                                    {Arrays_hashCodeBytes, function(hashWhole<Vectors, int8_t, 1>)},
                                    {Arrays_hashCodeChars, function(hashWhole<Vectors, uint16_t, 1>)},
                                    {Arrays_hashCodeShorts, function(hashWhole<Vectors, int16_t, 1>)},
                                    {Arrays_hashCodeInts, function(hashWhole<Vectors, int32_t, 1>)},
                                });
}

}  // namespace

void addHashHelpers(LibraryHelpers& helpers, HelperInstructions instructions) {
  instructions.hasAvx512 ? addWith<WithAvx512>(helpers) : addWith<WithAvx2>(helpers);
}

}  // namespace jit
