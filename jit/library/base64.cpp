// Base64, between 24 bytes and 32 digits at a time. AVX-512, whose permutations can look bytes up in a table, takes
// twice as many.
#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "jit/library/helpers.h"

namespace jit {
namespace {

using vm::Array;
using Chars = int8_t __attribute__((vector_size(32)));
using Groups = uint32_t __attribute__((vector_size(32)));

constexpr int kBytes = 24;
constexpr int kDigits = 32;

struct Alphabet {
  explicit Alphabet(bool isForUrls) : digit62(isForUrls ? '-' : '+'), digit63(isForUrls ? '_' : '/') {}
  int8_t digit62;
  int8_t digit63;
};

// Gives each group of three bytes a 32-bit lane, spreads its 24 bits into four values of 6 bits, and maps each value
// to its digit.
[[gnu::target("avx2"), gnu::always_inline]] inline void encodeVector(const uint8_t* in, uint8_t* out,
                                                                     Alphabet alphabet) {
  const __m256i halves =
      _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(in + 8), reinterpret_cast<const __m128i*>(in));
  const __m256i toGroups = _mm256_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1,  //
                                            6, 5, 4, -1, 9, 8, 7, -1, 12, 11, 10, -1, 15, 14, 13, -1);
  const auto bits = reinterpret_cast<Groups>(_mm256_shuffle_epi8(halves, toGroups));
  const auto values =
      reinterpret_cast<Chars>(bits >> 18 | (bits >> 4 & 0x3f00) | (bits << 10 & 0x3f0000) | (bits << 24 & 0x3f000000));
  Chars digits = values + 'A' + ((values > 25) & ('a' - 'A' - 26)) + ((values > 51) & ('0' - 'a' - 26));
  digits = values == 62 ? alphabet.digit62 : digits;
  digits = values == 63 ? alphabet.digit63 : digits;
  std::memcpy(out, &digits, kDigits);
}

// Returns how many of the 32 characters come before the first that is not a Base64 digit. Writes the bytes of each
// whole group of four among them.
[[gnu::target("avx2,bmi"), gnu::always_inline]] inline int decodeVector(const uint8_t* in, uint8_t* out,
                                                                        Alphabet alphabet) {
  Chars digits;
  std::memcpy(&digits, in, kDigits);
  // Each digit becomes one more than its value, so that any other character becomes zero, and then -1 below.
  const Chars raised = (((digits >= 'A') & (digits <= 'Z')) & (digits - ('A' - 1))) |
                       (((digits >= 'a') & (digits <= 'z')) & (digits - ('a' - 27))) |
                       (((digits >= '0') & (digits <= '9')) & (digits - ('0' - 53))) |
                       ((digits == alphabet.digit62) & 63) | ((digits == alphabet.digit63) & 64);
  const auto values = reinterpret_cast<__m256i>(raised - 1);
  // Two multiply-adds pack each group: by 2^6 and 1 into pairs of 12 bits, and then by 2^12 and 1 into 24 bits.
  const __m256i pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi16(0x0140));
  const __m256i groups = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x00011000));
  const __m256i toBytes =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
  const __m256i bytes =
      _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(groups, toBytes), _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 3, 7));
  const auto valid = static_cast<int>(_tzcnt_u32(_mm256_movemask_epi8(values)));
  if (valid == kDigits) [[likely]] {
    std::memcpy(out, &bytes, kBytes);
  } else {
    std::copy_n(reinterpret_cast<const uint8_t*>(&bytes), valid / 4 * 3, out);
  }
  return valid;
}

constexpr int kWideBytes = 2 * kBytes;
constexpr int kWideDigits = 2 * kDigits;
constexpr uint64_t kWideBytesMask = (uint64_t{1} << kWideBytes) - 1;
constexpr uint64_t kAllLanes = UINT64_MAX;  // g++ 12 wrongly warns of some operations if they have no mask

struct alignas(kWideDigits) WideTables {
  std::array<uint8_t, kWideDigits> digits{};
  std::array<uint8_t, 2 * kWideDigits> values{};  // by ASCII character; the high bit marks one that is no digit
  std::array<uint8_t, kWideDigits> toGroups{};
  std::array<uint8_t, kWideDigits> toBytes{};

  consteval WideTables(uint8_t digit62, uint8_t digit63) {
    values.fill(0x80);
    for (int i = 0; i < kWideDigits; ++i) {
      const int letter = i < 26 ? 'A' + i : 'a' + i - 26;
      digits[i] = i < 52 ? letter : (i < 62 ? '0' + i - 52 : (i == 62 ? digit62 : digit63));
      values[digits[i]] = i;
      toGroups[i] = i / 4 * 3 + std::max(2 - i % 4, 0);
      toBytes[i] = i / 3 * 4 + 2 - i % 3;
    }
  }
};
constexpr std::array<WideTables, 2> kWideTables{WideTables('+', '/'), WideTables('-', '_')};

[[gnu::target("avx512f,avx512bw,avx512vbmi,bmi2")]] void encodeWidely(const uint8_t* in, int64_t bytes, uint8_t* out,
                                                                      const WideTables& tables) {
  const __m512i toGroups = _mm512_load_si512(tables.toGroups.data());
  const __m512i digits = _mm512_load_si512(tables.digits.data());
  const __m512i firstBits = _mm512_set1_epi64(0x2026'2c32'0006'0c12);  // of the four values in each of two groups
  for (;; bytes -= kWideBytes, in += kWideBytes, out += kWideDigits) {
    const bool isLast = bytes <= kWideBytes;
    const __m512i loaded = _mm512_maskz_loadu_epi8(isLast ? _bzhi_u64(kAllLanes, bytes) : kWideBytesMask, in);
    const __m512i groups = _mm512_maskz_permutexvar_epi8(kAllLanes, toGroups, loaded);
    const __m512i values = _mm512_maskz_multishift_epi64_epi8(kAllLanes, firstBits, groups);
    const __m512i text = _mm512_maskz_permutexvar_epi8(kAllLanes, values, digits);
    if (isLast) return _mm512_mask_storeu_epi8(out, _bzhi_u64(kAllLanes, bytes / 3 * 4), text);
    _mm512_storeu_si512(out, text);
  }
}

// Returns the number of bytes written, which is for each whole group before the first character that is no digit.
[[gnu::target("avx512f,avx512bw,avx512vbmi,bmi,bmi2")]] int64_t decodeWidely(const uint8_t* in, int64_t digits,
                                                                             uint8_t* out, const WideTables& tables) {
  const __m512i lowValues = _mm512_load_si512(tables.values.data());
  const __m512i highValues = _mm512_load_si512(tables.values.data() + kWideDigits);
  const __m512i toBytes = _mm512_load_si512(tables.toBytes.data());
  for (int64_t written = 0;; digits -= kWideDigits, in += kWideDigits, written += kWideBytes) {
    // Past the end the characters are zero, which is no digit.
    const __m512i text =
        digits >= kWideDigits ? _mm512_loadu_si512(in) : _mm512_maskz_loadu_epi8(_bzhi_u64(kAllLanes, digits), in);
    const __m512i values = _mm512_permutex2var_epi8(lowValues, text, highValues);
    const __m512i pairs = _mm512_maddubs_epi16(values, _mm512_set1_epi16(0x0140));
    const __m512i groups = _mm512_madd_epi16(pairs, _mm512_set1_epi32(0x00011000));
    const __m512i bytes = _mm512_maskz_permutexvar_epi8(kAllLanes, toBytes, groups);
    if (const uint64_t others = _mm512_movepi8_mask(values | text); others != 0) [[unlikely]] {
      const auto count = static_cast<int64_t>(_tzcnt_u64(others) / 4 * 3);
      _mm512_mask_storeu_epi8(out + written, _bzhi_u64(kAllLanes, count), bytes);
      return written + count;
    }
    _mm512_mask_storeu_epi8(out + written, kWideBytesMask, bytes);
  }
}

template <bool IsWide>
[[gnu::target("avx2")]] int64_t encodeBlock(Array* source, int32_t start, int32_t end, Array* target, int32_t to,
                                            bool isForUrls) {
  int64_t left = int64_t{end} - start;
  if (!holds(source, start, left) || left % 3 != 0 || !holds(target, to, left / 3 * 4) || source == target)
    return kDeclined;
  const Alphabet alphabet(isForUrls);
  const uint8_t* in = elementsOf<uint8_t>(source) + start;
  uint8_t* out = elementsOf<uint8_t>(target) + to;
  if (IsWide) {
    encodeWidely(in, left, out, kWideTables[isForUrls ? 1 : 0]);
    return 0;
  }
  for (; left >= kBytes; left -= kBytes, in += kBytes, out += kDigits) encodeVector(in, out, alphabet);
  if (left == 0) return 0;
  uint8_t rest[kDigits] = {};
  std::copy_n(in, left, rest);
  encodeVector(rest, rest, alphabet);
  std::copy_n(rest, left / 3 * 4, out);
  return 0;
}

// Returns the number of bytes written. The caller goes on from there, so this may stop at any group.
template <bool IsWide>
[[gnu::target("avx2,bmi")]] int64_t decodeBlock(Array* source, int32_t start, int32_t end, Array* target, int32_t to,
                                                bool isForUrls) {
  int64_t left = int64_t{end} - start;
  if (!holds(source, start, left) || !holds(target, to, 0)) return kDeclined;
  left = std::min(left, int64_t{target->length - to} / 3 * 4);
  const Alphabet alphabet(isForUrls);
  const uint8_t* in = elementsOf<uint8_t>(source) + start;
  uint8_t* out = elementsOf<uint8_t>(target) + to;
  int64_t written = 0;
  if (IsWide) return decodeWidely(in, left, out, kWideTables[isForUrls ? 1 : 0]);
  for (; left >= kDigits; left -= kDigits, in += kDigits, written += kBytes) {
    if (const int valid = decodeVector(in, out + written, alphabet); valid < kDigits) return written + valid / 4 * 3;
  }
  uint8_t rest[kDigits] = {};
  std::copy_n(in, left, rest);
  return written + decodeVector(rest, out + written, alphabet) / 4 * 3;
}

}  // namespace

void addBase64Helpers(LibraryHelpers& helpers, HelperInstructions instructions) {
  constexpr uint16_t kIsMime = 1 << 7;
  const bool isWide = instructions.hasWideCrypto;
  helpers.push_back({vm::Intrinsic::Base64Encoder_encodeBlock,
                     function(isWide ? encodeBlock<true> : encodeBlock<false>), nullptr, kWithoutReceiver});
  helpers.push_back({vm::Intrinsic::Base64Decoder_decodeBlock,
                     function(isWide ? decodeBlock<true> : decodeBlock<false>), nullptr, kWithoutReceiver | kIsMime});
}

}  // namespace jit
