// One block of AES, and the hash of its Galois/counter mode, with the processor's instructions for them.
#include <immintrin.h>

#include <cstring>

#include "jit/library/helpers.h"

namespace jit {
namespace {

using vm::Array;

constexpr int kBlockBytes = 16;

// The JDK keeps round keys as big-endian words. For decryption, the last one comes first.
template <bool Decrypts>
[[gnu::target("avx2,aes")]] int64_t cryptBlock(Array* keys, Array* in, int32_t from, Array* out, int32_t to) {
  constexpr int kFewestKeyWords = 44;
  if (!holds(keys, 0, kFewestKeyWords) || !holds(in, from, kBlockBytes) || !holds(out, to, kBlockBytes))
    return kDeclined;
  const __m128i swapWords = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
  const int rounds = keys->length / 4 - 1;
  const __m128i_u* key = reinterpret_cast<__m128i_u*>(elementsOf<int32_t>(keys)) + (Decrypts ? 1 : 0);
  __m128i block = *reinterpret_cast<__m128i_u*>(elementsOf<uint8_t>(in) + from) ^ _mm_shuffle_epi8(key[0], swapWords);
  for (int round = 1; round < rounds; ++round) {
    const __m128i roundKey = _mm_shuffle_epi8(key[round], swapWords);
    block = Decrypts ? _mm_aesdec_si128(block, roundKey) : _mm_aesenc_si128(block, roundKey);
  }
  const __m128i lastKey = _mm_shuffle_epi8(key[Decrypts ? -1 : rounds], swapWords);
  *reinterpret_cast<__m128i_u*>(elementsOf<uint8_t>(out) + to) =
      Decrypts ? _mm_aesdeclast_si128(block, lastKey) : _mm_aesenclast_si128(block, lastKey);
  return 0;
}

// Modulo x^128 + x^7 + x^2 + x + 1. The highest bit stands for 1, so a shift to the right multiplies by x.
[[gnu::target("avx2,pclmul")]] Wide multiplyInField(Wide left, Wide right) {
  const auto a = reinterpret_cast<__m128i>(left);
  const auto b = reinterpret_cast<__m128i>(right);
  const auto middle = reinterpret_cast<Wide>(_mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10));
  const Wide high = reinterpret_cast<Wide>(_mm_clmulepi64_si128(a, b, 0x11)) ^ middle >> 64;
  const Wide low = reinterpret_cast<Wide>(_mm_clmulepi64_si128(a, b, 0x00)) ^ middle << 64;
  Wide excess = low << 1;
  excess ^= excess << 127 ^ excess << 126 ^ excess << 121;
  return (high << 1 | low >> 127) ^ excess ^ excess >> 1 ^ excess >> 2 ^ excess >> 7;
}

Wide joined(uint64_t high, uint64_t low) { return Wide{high} << 64 | low; }

[[gnu::target("avx2,pclmul")]] int64_t hashBlocks(Array* data, int32_t start, int32_t blocks, Array* state,
                                                  Array* key) {
  if (!holds(data, start, int64_t{blocks} * kBlockBytes) || !holds(state, 0, 2) || !holds(key, 0, 2)) return kDeclined;
  auto* halves = elementsOf<uint64_t>(state);
  const Wide factor = joined(elementsOf<uint64_t>(key)[0], elementsOf<uint64_t>(key)[1]);
  Wide hash = joined(halves[0], halves[1]);
  for (const uint8_t* at = elementsOf<uint8_t>(data) + start; blocks > 0; --blocks, at += kBlockBytes) {
    uint64_t block[2];
    std::memcpy(block, at, sizeof block);
    hash = multiplyInField(hash ^ joined(__builtin_bswap64(block[0]), __builtin_bswap64(block[1])), factor);
  }
  halves[0] = static_cast<uint64_t>(hash >> 64);
  halves[1] = static_cast<uint64_t>(hash);
  return 0;
}

}  // namespace

void addCipherHelpers(LibraryHelpers& helpers) {
  constexpr std::string_view kAes = "com/sun/crypto/provider/AESCrypt";
  helpers.push_back({kAes, "implEncryptBlock", "([BI[BI)V", function(cryptBlock<false>), 0, "K"});
  helpers.push_back({kAes, "implDecryptBlock", "([BI[BI)V", function(cryptBlock<true>), 0, "K"});
  helpers.push_back({"com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V", function(hashBlocks)});
}

}  // namespace jit
