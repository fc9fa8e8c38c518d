// One block of SHA-1 or SHA-256 (FIPS 180-4), with the processor's instructions for them.
#include <immintrin.h>

#include <array>

#include "jit/library/blocks.h"

namespace jit {
namespace {

using vm::Array;

constexpr int kBlockBytes = 64;

// The first 32 bits of the fractions of the cube roots of the first 64 primes.
consteval std::array<uint32_t, 64> sha256Constants() {
  std::array<uint32_t, 64> constants{};
  for (unsigned number = 2, found = 0; found < constants.size(); ++number) {
    unsigned divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor != number) continue;
    Wide root = 0;
    for (int bit = 35; bit >= 0; --bit) {
      const Wide tried = root | Wide{1} << bit;
      if (tried * tried * tried <= Wide{number} << 96) root = tried;
    }
    constants[found++] = static_cast<uint32_t>(root);
  }
  return constants;
}

// The SHA instructions have only the SSE encoding, and mixing that with AVX instructions is slow. So these functions
// are compiled without AVX.
[[gnu::target("sse4.1,sha")]] int64_t compressSha256(Array* state, Array* data, int32_t start) {
  alignas(16) static constexpr std::array<uint32_t, 64> kConstants = sha256Constants();
  if (!holds(state, 0, 8) || !holds(data, start, kBlockBytes)) return kDeclined;
  const __m128i swapWords = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
  // a to h are the working variables of FIPS 180-4. A vector's name lists its lanes from the highest down.
  const __m128i abcd = _mm_shuffle_epi32(loadBlock(state, 0), 0x1b);
  const __m128i efgh = _mm_shuffle_epi32(loadBlock(state, 16), 0x1b);
  __m128i abef = _mm_unpackhi_epi64(efgh, abcd);
  __m128i cdgh = _mm_unpacklo_epi64(efgh, abcd);
  __m128i words[4];
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) {
    __m128i& word = words[i % 4];
    if (i < 4) {
      word = _mm_shuffle_epi8(loadBlock(data, start + int64_t{16} * i), swapWords);
    } else {
      const __m128i sevenBack = _mm_alignr_epi8(words[(i + 3) % 4], words[(i + 2) % 4], 4);
      word = _mm_add_epi32(_mm_sha256msg1_epu32(word, words[(i + 1) % 4]), sevenBack);
      word = _mm_sha256msg2_epu32(word, words[(i + 3) % 4]);
    }
    const __m128i input = _mm_add_epi32(word, reinterpret_cast<const __m128i*>(kConstants.data())[i]);
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(input, input));
  }
  storeBlock(state, 0, _mm_add_epi32(loadBlock(state, 0), _mm_shuffle_epi32(_mm_unpackhi_epi64(cdgh, abef), 0x1b)));
  storeBlock(state, 16, _mm_add_epi32(loadBlock(state, 16), _mm_shuffle_epi32(_mm_unpacklo_epi64(cdgh, abef), 0x1b)));
  return 0;
}

[[gnu::target("sse4.1,sha"), gnu::always_inline]] inline __m128i fourSha1Rounds(__m128i abcd, __m128i input,
                                                                                int stage) {
  if (stage == 0) return _mm_sha1rnds4_epu32(abcd, input, 0);
  if (stage == 1) return _mm_sha1rnds4_epu32(abcd, input, 1);
  return stage == 2 ? _mm_sha1rnds4_epu32(abcd, input, 2) : _mm_sha1rnds4_epu32(abcd, input, 3);
}

[[gnu::target("sse4.1,sha")]] int64_t compressSha1(Array* state, Array* data, int32_t start) {
  if (!holds(state, 0, 5) || !holds(data, start, kBlockBytes)) return kDeclined;
  int32_t& fifth = elementsOf<int32_t>(state)[4];
  const __m128i reverse = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
  const __m128i e = _mm_setr_epi32(0, 0, 0, fifth);
  __m128i abcd = _mm_shuffle_epi32(loadBlock(state, 0), 0x1b);
  __m128i earlier = abcd;  // four rounds ago, when what is now `e` was `a`
  __m128i words[4];
#pragma GCC unroll 20
  for (int i = 0; i < 20; ++i) {
    __m128i& word = words[i % 4];
    word = i < 4 ? _mm_shuffle_epi8(loadBlock(data, start + int64_t{16} * i), reverse)
                 : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(word, words[(i + 1) % 4]) ^ words[(i + 2) % 4],
                                      words[(i + 3) % 4]);
    const __m128i input = i == 0 ? _mm_add_epi32(e, word) : _mm_sha1nexte_epu32(earlier, word);
    earlier = abcd;
    abcd = fourSha1Rounds(abcd, input, i / 5);
  }
  storeBlock(state, 0, _mm_add_epi32(loadBlock(state, 0), _mm_shuffle_epi32(abcd, 0x1b)));
  fifth = _mm_extract_epi32(_mm_sha1nexte_epu32(earlier, e), 3);
  return 0;
}

}  // namespace

void addDigestHelpers(LibraryHelpers& helpers) {
  helpers.push_back({.intrinsic = vm::Intrinsic::SHA_implCompress0,
                     .function = function(compressSha1),
                     .receiverField = vm::known::SHA::state});
  helpers.push_back({.intrinsic = vm::Intrinsic::SHA2_implCompress0,
                     .function = function(compressSha256),
                     .receiverField = vm::known::SHA2::state});
}

}  // namespace jit
