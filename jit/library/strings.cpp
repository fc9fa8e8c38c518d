// Searching strings, and converting between their encodings.
#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "jit/library/helpers.h"

namespace jit {
namespace {

using vm::Array;

// Returns the number of bytes before the first negative one.
[[gnu::target("avx2,bmi")]] int64_t countPositives(Array* bytes, int32_t start, int32_t count) {
  if (!holds(bytes, start, count)) return kDeclined;
  const int8_t* at = elementsOf<int8_t>(bytes) + start;
  int i = 0;
  for (; count - i >= 32; i += 32) {
    const uint32_t signs = _mm256_movemask_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(at + i)));
    if (signs != 0) return i + std::countr_zero(signs);
  }
  return std::find_if(at + i, at + count, [](int8_t byte) { return byte < 0; }) - at;
}

int64_t hasNegatives(Array* bytes, int32_t start, int32_t count) {
  const int64_t positives = countPositives(bytes, start, count);
  return positives == kDeclined ? kDeclined : positives < count ? 1 : 0;
}

int64_t indexOfByteBefore(Array* bytes, int32_t wanted, int32_t from, int32_t end) {
  if (from >= end || wanted >> 8 != 0) return -1;
  if (!holds(bytes, from, int64_t{end} - from)) return kDeclined;
  const char* start = elementsOf<char>(bytes);
  const void* found = std::memchr(start + from, wanted, end - from);
  return found != nullptr ? static_cast<const char*>(found) - start : -1;
}

int64_t indexOfByte(Array* bytes, int32_t wanted, int32_t from) {
  return bytes == nullptr ? kDeclined : indexOfByteBefore(bytes, wanted, std::max(from, 0), bytes->length);
}

// Tests 32 positions at once for the needle's first and last bytes, and compares in full only where both match.
[[gnu::target("avx2,bmi")]] int64_t indexOfBytes(Array* text, int32_t length, Array* wanted, int32_t wantedLength,
                                                 int32_t from) {
  if (!holds(text, 0, length) || !holds(wanted, 0, wantedLength) || wantedLength == 0 || from < 0) return kDeclined;
  const char* haystack = elementsOf<char>(text);
  const char* needle = elementsOf<char>(wanted);
  const __m256i first = _mm256_set1_epi8(needle[0]);
  const __m256i last = _mm256_set1_epi8(needle[wantedLength - 1]);
  int64_t at = from;
  for (; at + wantedLength + 31 <= length; at += 32) {
    const __m256i starts = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(haystack + at));
    const __m256i ends = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(haystack + at + wantedLength - 1));
    uint32_t matches =
        _mm256_movemask_epi8(_mm256_and_si256(_mm256_cmpeq_epi8(starts, first), _mm256_cmpeq_epi8(ends, last)));
    for (; matches != 0; matches &= matches - 1) {
      if (std::memcmp(haystack + at + std::countr_zero(matches), needle, wantedLength) == 0)
        return at + std::countr_zero(matches);
    }
  }
  for (; at + wantedLength <= length; ++at) {
    if (haystack[at] == needle[0] && std::memcmp(haystack + at, needle, wantedLength) == 0) return at;
  }
  return -1;
}

// `Unit` is how many of the target's elements make a character.
template <int Unit>
[[gnu::target("avx2")]] int64_t inflate(Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  if (!holds(source, from, count) || !holds(target, to, count, Unit) || source == target)
    return count <= 0 && Unit == 1 ? 0 : kDeclined;
  const uint8_t* in = elementsOf<uint8_t>(source) + from;
  uint16_t* out = elementsOf<uint16_t>(target) + to;
  int i = 0;
  for (; count - i >= 16; i += 16) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + i),
                        _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(in + i))));
  }
  for (; i < count; ++i) out[i] = in[i];
  return 0;
}

// Copies characters to bytes until one has bits of `Forbidden`, and returns how many it copied. In some updates of the
// JDK, StringUTF16.compress returns 0 instead if it stops early, but its callers there ask only whether it copied all.
template <uint16_t Forbidden>
[[gnu::target("avx2")]] int64_t narrow(Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  if (!holds(source, from, count) || !holds(target, to, count)) return kDeclined;
  const uint16_t* in = elementsOf<uint16_t>(source) + from;
  uint8_t* out = elementsOf<uint8_t>(target) + to;
  int i = 0;
  for (; count - i >= 16; i += 16) {
    const __m256i chars = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in + i));
    if (_mm256_testz_si256(chars, _mm256_set1_epi16(static_cast<int16_t>(Forbidden))) == 0) break;
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + i),
                     _mm_packus_epi16(_mm256_castsi256_si128(chars), _mm256_extracti128_si256(chars, 1)));
  }
  for (; i < count && (in[i] & Forbidden) == 0; ++i) out[i] = in[i];
  return i;
}

}  // namespace

void addStringHelpers(LibraryHelpers& helpers) {
  helpers.insert(helpers.end(), {
                                    {vm::Intrinsic::StringCoding_hasNegatives, function(hasNegatives)},
                                    {vm::Intrinsic::StringCoding_countPositives, function(countPositives)},
                                    {vm::Intrinsic::StringLatin1_indexOfCharBefore, function(indexOfByteBefore)},
                                    {vm::Intrinsic::StringCoding_implEncodeAsciiArray, function(narrow<0xff80>)},
                                    {vm::Intrinsic::StringLatin1_indexOfChar, function(indexOfByte)},
                                    {vm::Intrinsic::StringLatin1_indexOfString, function(indexOfBytes)},
                                    {vm::Intrinsic::StringLatin1_inflateToChars, function(inflate<1>)},
                                    {vm::Intrinsic::StringLatin1_inflateToBytes, function(inflate<2>)},
                                    {vm::Intrinsic::StringUTF16_compress, function(narrow<0xff00>)},
                                    {vm::Intrinsic::Latin1Encoder_implEncodeISOArray, function(narrow<0xff00>)},
                                });
}

}  // namespace jit
