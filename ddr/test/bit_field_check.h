// Where a bit-field lies, checked while compiling. There is no offsetof for one, so the optimiser reads it from
// patterns of bits, and a call that it cannot remove is an error.
#pragma once

#include <cstddef>
#include <cstring>

namespace ddr {

[[gnu::error("a bit-field is not where the blob says")]] void bitFieldIsElsewhere();

// Whether the field is non-zero when every bit of the object is `fill`, except for the given bits.
template <typename T, size_t First, size_t Width>
[[gnu::always_inline]] inline bool isSetWith(int fill, auto isSet) {
  alignas(T) unsigned char bytes[sizeof(T)];
  std::memset(bytes, fill, sizeof bytes);
#pragma GCC unroll 64
  for (size_t bit = First; bit < First + Width; ++bit) bytes[bit / 8] ^= 1U << bit % 8;
  return isSet(*reinterpret_cast<const T*>(bytes));
}

template <typename T, size_t First, size_t Width>
[[gnu::always_inline]] inline void checkBitField(auto isSet) {
  if (isSetWith<T, First, Width>(0xff, isSet) || !isSetWith<T, First, 1>(0, isSet) ||
      !isSetWith<T, First + Width - 1, 1>(0, isSet))
    bitFieldIsElsewhere();
}

}  // namespace ddr
