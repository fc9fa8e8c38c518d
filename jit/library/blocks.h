// Loads and stores 16 bytes at any offset in an array. These take no reference to the bytes, because clang assumes that
// even a reference to __m128i_u is aligned.
#pragma once

#include <emmintrin.h>

#include "jit/library/helpers.h"

namespace jit {

inline __m128i loadBlock(vm::Array* array, int64_t byteOffset) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(elementsOf<uint8_t>(array) + byteOffset));
}

inline void storeBlock(vm::Array* array, int64_t byteOffset, __m128i block) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(elementsOf<uint8_t>(array) + byteOffset), block);
}

}  // namespace jit
