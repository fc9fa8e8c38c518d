// Loops of the JDK's strings, checksums and big integers that gain most from wide instructions. Each checks its
// arguments as the method's bytecode would, and leaves whatever would throw to that bytecode.
#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "jit/runtime/entry_points.h"

namespace jit {
namespace {

using vm::Array;
__extension__ using Wide = unsigned __int128;

bool holds(const Array* array, int64_t start, int64_t count, int unit = 1) {
  return array != nullptr && start >= 0 && count >= 0 && (start + count) * unit <= array->length;
}

template <typename T>
T* elementsOf(Array* array) {
  return array->elements<T>().data();
}

[[gnu::target("avx2")]] int64_t hasNegatives(Array* bytes, int32_t start, int32_t count) {
  if (!holds(bytes, start, count)) return kDeclined;
  const int8_t* at = elementsOf<int8_t>(bytes) + start;
  int i = 0;
  for (; count - i >= 32; i += 32) {
    if (_mm256_movemask_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(at + i))) != 0) return 1;
  }
  return std::any_of(at + i, at + count, [](int8_t byte) { return byte < 0; }) ? 1 : 0;
}

int64_t indexOfByte(Array* bytes, int32_t wanted, int32_t from) {
  if (bytes == nullptr) return kDeclined;
  from = std::max(from, 0);
  if (wanted >> 8 != 0 || from >= bytes->length) return -1;
  const char* start = elementsOf<char>(bytes);
  const void* found = std::memchr(start + from, wanted, bytes->length - from);
  return found != nullptr ? static_cast<const char*>(found) - start : -1;
}

// Looks closely only where both the first and the last byte match.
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

[[gnu::target("sse4.2")]] int64_t updateCrc32c(uint32_t crc, Array* bytes, int32_t start, int32_t end) {
  if (!holds(bytes, start, int64_t{end} - start)) return kDeclined;
  const uint8_t* data = elementsOf<uint8_t>(bytes);
  for (uint64_t word = 0; end - start >= 8; start += 8) {
    std::memcpy(&word, data + start, sizeof word);
    crc = _mm_crc32_u64(crc, word);
  }
  for (; start < end; ++start) crc = _mm_crc32_u8(crc, data[start]);
  return crc;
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

// Copies characters to bytes until one has bits of `Forbidden`, and returns how many it copied.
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

int64_t compress(Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  const int64_t copied = narrow<0xff00>(source, from, target, to, count);
  return copied == count || copied == kDeclined ? copied : 0;
}

// A magnitude has its most significant 32 bits first; limbs have 64 bits, least significant first.
void toLimbs(const uint32_t* words, size_t count, uint64_t* limbs) {
  for (size_t i = 0; i < count / 2; ++i) {
    std::memcpy(&limbs[i], words + count - 2 * i - 2, sizeof(uint64_t));
    limbs[i] = std::rotl(limbs[i], 32);
  }
  if (count % 2 != 0) limbs[count / 2] = words[0];
}

void fromLimbs(const uint64_t* limbs, uint32_t* words, size_t count) {
  for (size_t i = 0; i < count / 2; ++i) {
    const uint64_t swapped = std::rotl(limbs[i], 32);
    std::memcpy(words + count - 2 * i - 2, &swapped, sizeof swapped);
  }
  if (count % 2 != 0) words[0] = limbs[count / 2];
}

[[gnu::target("bmi2")]] int64_t multiplyToLength(Array* x, int32_t xLength, Array* y, int32_t yLength, Array* product) {
  constexpr size_t kLimbsOnStack = 1024;
  if (xLength < 1 || yLength < 1 || !holds(x, 0, xLength) || !holds(y, 0, yLength) || !holds(product, xLength, yLength))
    return kDeclined;
  if (xLength > yLength) return multiplyToLength(y, yLength, x, xLength, product);
  const size_t m = (xLength + size_t{1}) / 2;
  const size_t n = (yLength + size_t{1}) / 2;
  uint64_t nearby[kLimbsOnStack];
  std::vector<uint64_t> large(2 * (m + n) > kLimbsOnStack ? 2 * (m + n) : 0);
  uint64_t* a = large.empty() ? nearby : large.data();
  uint64_t* b = a + m;
  uint64_t* sum = b + n;
  toLimbs(elementsOf<uint32_t>(x), xLength, a);
  toLimbs(elementsOf<uint32_t>(y), yLength, b);
  for (size_t i = 0; i < m; ++i) {
    uint64_t carry = 0;
    for (size_t j = 0; j < n; ++j) {
      const Wide step = Wide{a[i]} * b[j] + (i == 0 ? 0 : sum[i + j]) + carry;
      sum[i + j] = static_cast<uint64_t>(step);
      carry = static_cast<uint64_t>(step >> 64);
    }
    sum[i + n] = carry;
  }
  fromLimbs(sum, elementsOf<uint32_t>(product), size_t{1} * xLength + yLength);
  return 0;
}

int64_t squareToLength(Array* x, int32_t length, Array* product, int32_t productLength) {
  return productLength == int64_t{2} * length ? multiplyToLength(x, length, x, length, product) : kDeclined;
}

// Adds in[0, length) * factor to the words of `out` that end `offset` from its end, and returns the carry.
[[gnu::target("bmi2")]] int64_t multiplyAdd(Array* out, Array* in, int32_t offset, int32_t length, int32_t factor) {
  if (!holds(in, 0, length) || !holds(out, offset, length) || in == out) return kDeclined;
  const uint32_t* from = elementsOf<uint32_t>(in) + length;
  uint32_t* to = elementsOf<uint32_t>(out) + out->length - offset;
  uint64_t carry = 0;
  for (; length >= 2; length -= 2) {
    uint64_t limb = 0;
    uint64_t old = 0;
    toLimbs(from -= 2, 2, &limb);
    toLimbs(to -= 2, 2, &old);
    const Wide step = Wide{limb} * static_cast<uint32_t>(factor) + old + carry;
    limb = static_cast<uint64_t>(step);
    fromLimbs(&limb, to, 2);
    carry = static_cast<uint64_t>(step >> 64);
  }
  if (length == 0) return static_cast<int64_t>(carry);
  carry += uint64_t{from[-1]} * static_cast<uint32_t>(factor) + to[-1];
  to[-1] = carry;
  return static_cast<int64_t>(carry >> 32);
}

}  // namespace

std::span<const LibraryHelper> libraryHelpers() {
  static const LibraryHelper kHelpers[] = {
      {"java/lang/StringCoding", "hasNegatives", "([BII)Z", entry(hasNegatives)},
      {"java/lang/StringCoding", "implEncodeAsciiArray", "([CI[BII)I", entry(narrow<0xff80>)},
      {"java/lang/StringLatin1", "indexOf", "([BII)I", entry(indexOfByte)},
      {"java/lang/StringLatin1", "indexOf", "([BI[BII)I", entry(indexOfBytes)},
      {"java/util/zip/CRC32C", "updateBytes", "(I[BII)I", entry(updateCrc32c)},
      {"java/lang/StringLatin1", "inflate", "([BI[CII)V", entry(inflate<1>)},
      {"java/lang/StringLatin1", "inflate", "([BI[BII)V", entry(inflate<2>)},
      {"java/lang/StringUTF16", "compress", "([CI[BII)I", entry(compress)},
      {"java/math/BigInteger", "implMultiplyToLen", "([II[II[I)[I", entry(multiplyToLength), 4},
      {"java/math/BigInteger", "implSquareToLen", "([II[II)[I", entry(squareToLength), 2},
      {"java/math/BigInteger", "implMulAdd", "([I[IIII)I", entry(multiplyAdd)},
  };
  return kHelpers;
}

}  // namespace jit
