// Searching and comparing strings. A string keeps its characters in an array of bytes, one or two for each.
#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "jit/library/helpers.h"

namespace jit {
namespace {

using vm::Array;

// A search may read a vector that ends where the string does, and so begins in the array's header.
static_assert(Array::kElementsOffset >= sizeof(__m128i));

// A mask with the lowest bit of each `Char` set if that character equals `wanted`, for the 16 or 32 bytes at `at`.
template <int Bytes, typename Char>
[[gnu::target("avx2")]] uint32_t matches(const Char* at, uint16_t wanted) {
  constexpr bool kIsWide = sizeof(Char) == 2;
  constexpr uint32_t kLowestBits = kIsWide ? 0x5555'5555 : 0xffff'ffff;
  const __m256i each =
      kIsWide ? _mm256_set1_epi16(static_cast<int16_t>(wanted)) : _mm256_set1_epi8(static_cast<int8_t>(wanted));
  if constexpr (Bytes == sizeof(__m256i)) {
    const __m256i chars = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
    return _mm256_movemask_epi8(kIsWide ? _mm256_cmpeq_epi16(chars, each) : _mm256_cmpeq_epi8(chars, each)) &
           kLowestBits;
  } else {
    const __m128i chars = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
    const __m128i half = _mm256_castsi256_si128(each);
    return _mm_movemask_epi8(kIsWide ? _mm_cmpeq_epi16(chars, half) : _mm_cmpeq_epi8(chars, half)) & kLowestBits;
  }
}

// Returns the first position from `from` to before `end` that is a candidate and is accepted, or -1. A search for
// candidates tests a vector of positions at once: the first character at each, and another `distance` further on.
template <bool TestsTwo, typename Char, typename Accept>
[[gnu::target("avx2,bmi,bmi2"), gnu::always_inline]] inline int64_t scan(const Char* text, int64_t from, int64_t end,
                                                                         uint16_t first, int64_t distance,
                                                                         uint16_t other, Accept accepts) {
  constexpr int kWide = sizeof(__m256i) / sizeof(Char);
  constexpr int kNarrow = kWide / 2;
  while (from < end) {
    uint32_t candidates = 0;
    int64_t step = kWide;
    if (end - from >= kWide) {
      do {
        candidates = matches<32>(text + from, first) & (TestsTwo ? matches<32>(text + from + distance, other) : ~0U);
      } while (candidates == 0 && end - from >= 2 * kWide && (from += kWide, true));
    } else {
      step = std::min<int64_t>(end - from, kNarrow);
      const Char* at = text + from + step - kNarrow;
      candidates = matches<16>(at, first) & (TestsTwo ? matches<16>(at + distance, other) : ~0U);
      candidates >>= (kNarrow - step) * sizeof(Char);
    }
    for (; candidates != 0; candidates &= candidates - 1) {
      const int64_t at = from + std::countr_zero(candidates) / static_cast<int>(sizeof(Char));
      if (accepts(at)) return at;
    }
    from += step;
  }
  return -1;
}

template <typename Char>
[[gnu::target("avx2,bmi,bmi2")]] int64_t indexOfChar(Array* text, int32_t wanted, int32_t from, int32_t end) {
  constexpr int32_t kWorthCalling = 256;  // the C library has the widest vectors that the processor has
  if (!holds(text, from, int64_t{end} - from, sizeof(Char))) return sizeof(Char) == 1 && from >= end ? -1 : kDeclined;
  if (wanted != static_cast<Char>(wanted)) return -1;
  const Char* chars = elementsOf<Char>(text);
  if (sizeof(Char) > 1 || end - from < kWorthCalling)
    return scan<false>(chars, from, end, wanted, 0, 0, [](int64_t /*at*/) { return true; });
  const void* found = std::memchr(chars + from, wanted, end - from);
  return found != nullptr ? static_cast<const Char*>(found) - chars : -1;
}

int64_t indexOfByte(Array* text, int32_t wanted, int32_t from) {
  return text == nullptr ? kDeclined : indexOfChar<uint8_t>(text, wanted, std::max(from, 0), text->length);
}

int64_t lastIndexOfByte(Array* text, int32_t wanted, int32_t from) {
  if (text == nullptr) return kDeclined;
  if (from < 0 || wanted != static_cast<uint8_t>(wanted)) return -1;
  const char* chars = elementsOf<char>(text);
  const void* found = memrchr(chars, wanted, std::min<int64_t>(int64_t{from} + 1, text->length));
  return found != nullptr ? static_cast<const char*>(found) - chars : -1;
}

// Compares in full only where the needle's first and last characters both match.
template <typename Char, typename NeedleChar>
[[gnu::target("avx2,bmi,bmi2")]] int64_t indexOfString(Array* text, int32_t length, Array* wanted, int32_t wantedLength,
                                                       int32_t from) {
  if (!holds(text, 0, length, sizeof(Char)) || !holds(wanted, 0, wantedLength, sizeof(NeedleChar)) ||
      wantedLength == 0 || from < 0 || from > length)
    return kDeclined;
  const Char* haystack = elementsOf<Char>(text);
  const NeedleChar* needle = elementsOf<NeedleChar>(wanted);
  const int64_t last = wantedLength - 1;
  return scan<true>(haystack, from, length - last, needle[0], last, needle[last], [=](int64_t at) {
    int64_t i = 1;
    while (i < last && haystack[at + i] == needle[i]) ++i;
    return i >= last;
  });
}

[[gnu::target("avx2,bmi")]] int64_t compareLatin1ToUtf16(Array* narrow, Array* wide, int32_t narrowLength,
                                                         int32_t wideLength) {
  constexpr int kStep = sizeof(__m128i);
  if (!holds(narrow, 0, narrowLength) || !holds(wide, 0, wideLength, 2)) return kDeclined;
  const uint8_t* left = elementsOf<uint8_t>(narrow);
  const uint16_t* right = elementsOf<uint16_t>(wide);
  const int64_t common = std::min(narrowLength, wideLength);
  int64_t i = 0;
  for (; common - i >= kStep; i += kStep) {
    const __m256i difference = _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(left + i))) ^
                               _mm256_loadu_si256(reinterpret_cast<const __m256i*>(right + i));
    if (_mm256_testz_si256(difference, difference) == 0) break;
  }
  while (i < common && left[i] == right[i]) ++i;
  return i < common ? left[i] - right[i] : narrowLength - wideLength;
}

}  // namespace

void addSearchHelpers(LibraryHelpers& helpers) {
  using enum vm::Intrinsic;
  helpers.insert(helpers.end(), {
                                    {StringLatin1_indexOfChar, function(indexOfByte)},
                                    {StringLatin1_indexOfCharBefore, function(indexOfChar<uint8_t>)},
                                    {StringLatin1_lastIndexOfChar, function(lastIndexOfByte)},
                                    {StringLatin1_indexOfString, function(indexOfString<uint8_t, uint8_t>)},
                                    {StringLatin1_compareToUTF16Values, function(compareLatin1ToUtf16)},
                                    {StringUTF16_indexOfChar, function(indexOfChar<uint16_t>)},
                                    {StringUTF16_indexOfUnsafe, function(indexOfString<uint16_t, uint16_t>)},
                                    {StringUTF16_indexOfLatin1Unsafe, function(indexOfString<uint16_t, uint8_t>)},
                                });
}

}  // namespace jit
