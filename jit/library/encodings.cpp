// Converting between the encodings of strings.
#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "jit/library/helpers.h"

namespace jit {
namespace {

using vm::Array;

// Characters in a vector. The last vector of a copy overlaps the one before, so that no loop of single steps is needed.
constexpr int kStep = 16;

// Returns the number of bytes before the first negative one.
[[gnu::target("avx2,bmi")]] int64_t countPositives(Array* bytes, int32_t start, int32_t count) {
  if (!holds(bytes, start, count)) return kDeclined;
  const int8_t* at = elementsOf<int8_t>(bytes) + start;
  int i = 0;
  for (; count - i >= 32; i += 32) {
    const uint32_t signs = _mm256_movemask_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(at + i)));
    if (signs != 0) return i + std::countr_zero(signs);
  }
  // A vector that ends with the last byte begins at worst in the array's header.
  static_assert(Array::kElementsOffset >= sizeof(__m128i));
  while (i < count) {
    const int step = std::min(count - i, 16);
    const uint32_t signs = _mm_movemask_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(at + i + step - 16)));
    if (signs >> (16 - step) != 0) return i + std::countr_zero(signs >> (16 - step));
    i += step;
  }
  return count;
}

int64_t hasNegatives(Array* bytes, int32_t start, int32_t count) {
  const int64_t positives = countPositives(bytes, start, count);
  return positives == kDeclined ? kDeclined : positives < count ? 1 : 0;
}

// Here and below, `Unit` is how many elements of the wider array make a character.
template <int Unit>
[[gnu::target("avx2")]] int64_t inflate(Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  if (!holds(source, from, count) || !holds(target, to, count, Unit) || source == target)
    return count <= 0 && Unit == 1 ? 0 : kDeclined;
  const uint8_t* in = elementsOf<uint8_t>(source) + from;
  uint16_t* out = elementsOf<uint16_t>(target) + to;
  if (count < kStep) {
    for (int i = 0; i < count; ++i) out[i] = in[i];
    return 0;
  }
  for (int done = 0; done < count;) {
    const int i = std::min(done, count - kStep);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + i),
                        _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(in + i))));
    done = i + kStep;
  }
  return 0;
}

// Copies characters to bytes until one has bits of `Forbidden`, and returns how many it copied. In some updates of the
// JDK, StringUTF16.compress returns 0 instead if it stops early, but its callers there ask only whether it copied all.
template <uint16_t Forbidden, int Unit = 1>
[[gnu::target("avx2")]] int64_t narrow(Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  if (!holds(source, from, count, Unit) || !holds(target, to, count) || source == target) return kDeclined;
  const uint16_t* in = elementsOf<uint16_t>(source) + from;
  uint8_t* out = elementsOf<uint8_t>(target) + to;
  int i = 0;
  for (; count >= kStep && i < count; i += kStep) {
    i = std::min(i, count - kStep);
    const __m256i chars = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in + i));
    if (_mm256_testz_si256(chars, _mm256_set1_epi16(static_cast<int16_t>(Forbidden))) == 0) break;
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + i),
                     _mm_packus_epi16(_mm256_castsi256_si128(chars), _mm256_extracti128_si256(chars, 1)));
  }
  for (; i < count && (in[i] & Forbidden) == 0; ++i) out[i] = in[i];
  return i;
}

int64_t copyToChars(Array* bytes, int32_t from, int32_t end, Array* chars, int32_t to) {
  const int64_t count = int64_t{end} - from;
  if (!holds(bytes, from, count, 2) || !holds(chars, to, count)) return kDeclined;
  std::copy_n(elementsOf<uint16_t>(bytes) + from, count, elementsOf<uint16_t>(chars) + to);
  return 0;
}

int64_t copyToBytes(Array* chars, int32_t from, int32_t count, Array* bytes) {
  if (!holds(chars, from, count)) return kDeclined;
  std::copy_n(elementsOf<uint16_t>(chars) + from, count, elementsOf<uint16_t>(bytes));
  return 0;
}

}  // namespace

void addEncodingHelpers(LibraryHelpers& helpers) {
  using enum vm::Intrinsic;
  constexpr uint16_t kNotAscii = 0xff80;
  constexpr uint16_t kNotLatin1 = 0xff00;
  helpers.insert(helpers.end(),
                 {
                     {StringCoding_hasNegatives, function(hasNegatives)},
                     {StringCoding_countPositives, function(countPositives)},
                     {StringCoding_implEncodeAsciiArray, function(narrow<kNotAscii>)},
                     {StringCoding_implEncodeISOArray, function(narrow<kNotLatin1, 2>)},
                     {StringLatin1_inflateToChars, function(inflate<1>)},
                     {StringLatin1_inflateToBytes, function(inflate<2>)},
                     {StringUTF16_compress, function(narrow<kNotLatin1>)},
                     {StringUTF16_compressBytes, function(narrow<kNotLatin1, 2>)},
                     {StringUTF16_getChars, function(copyToChars)},
                     {.intrinsic = StringUTF16_toBytes, .function = function(copyToBytes), .returnedArgument = 3},
                     {Latin1Encoder_implEncodeISOArray, function(narrow<kNotLatin1>)},
                 });
}

}  // namespace jit
