// AES, its counter mode, and the hash of its Galois/counter mode, with the processor's instructions for them.
#include <immintrin.h>

#include <cstring>

#include "jit/library/blocks.h"
#include "vm/known/known.h"

namespace jit {
namespace {

using vm::Array;

constexpr int kBlockBytes = 16;
constexpr int kFewestKeyWords = 44;  // AES-128 has 11 round keys of 4 words

// The JDK keeps round keys as big-endian words. For decryption, it keeps the last round key first.
template <bool Decrypts>
[[gnu::target("avx2,aes"), gnu::always_inline]] inline __m128i crypt(Array* keys, __m128i block) {
  const __m128i swapWords = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
  const int rounds = keys->length / 4 - 1;
  auto key = [=](int64_t round) { return loadBlock(keys, (round + (Decrypts ? 1 : 0)) * kBlockBytes); };
  block ^= _mm_shuffle_epi8(key(0), swapWords);
  for (int round = 1; round < rounds; ++round) {
    const __m128i roundKey = _mm_shuffle_epi8(key(round), swapWords);
    block = Decrypts ? _mm_aesdec_si128(block, roundKey) : _mm_aesenc_si128(block, roundKey);
  }
  const __m128i lastKey = _mm_shuffle_epi8(key(Decrypts ? -1 : rounds), swapWords);
  return Decrypts ? _mm_aesdeclast_si128(block, lastKey) : _mm_aesenclast_si128(block, lastKey);
}

template <bool Decrypts>
[[gnu::target("avx2,aes")]] int64_t cryptBlock(Array* keys, Array* in, int32_t from, Array* out, int32_t to) {
  if (!holds(keys, 0, kFewestKeyWords) || !holds(in, from, kBlockBytes) || !holds(out, to, kBlockBytes))
    return kDeclined;
  storeBlock(out, to, crypt<Decrypts>(keys, loadBlock(in, from)));
  return 0;
}

// The key stream is the encryption of a big-endian counter. The mode keeps its last block, and how much of that is
// used.
[[gnu::target("avx2,aes")]] int64_t cryptWithCounter(vm::Object* receiver, Array* in, int32_t from, int32_t count,
                                                     Array* out, int32_t to) {
  const vm::Ref<vm::Object> mode(receiver);
  const vm::Ref<vm::Object> cipher = vm::known::FeedbackCipher::embeddedCipher.get(mode);
  if (!vm::known::AESCrypt::klass.is(cipher->type())) return kDeclined;
  Array* keys = vm::known::AESCrypt::roundKeys.get(cipher).get();
  Array* counter = vm::known::CounterMode::counter.get(mode).get();
  Array* stream = vm::known::CounterMode::encryptedCounter.get(mode).get();
  auto used = static_cast<uint32_t>(vm::known::CounterMode::used.get(mode));
  const bool readsOwnOutput = in == out && to > from && to - from < kBlockBytes;
  if (!holds(keys, 0, kFewestKeyWords) || !holds(counter, 0, kBlockBytes) || !holds(stream, 0, kBlockBytes) ||
      !holds(in, from, count) || !holds(out, to, count) || readsOwnOutput)
    return kDeclined;
  const __m128i reverse = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
  auto next = reinterpret_cast<Wide>(_mm_shuffle_epi8(loadBlock(counter, 0), reverse));
  for (int64_t done = 0; done < count;) {
    if (used >= kBlockBytes) {
      const __m128i number = _mm_set_epi64x(static_cast<int64_t>(next >> 64), static_cast<int64_t>(next));
      storeBlock(stream, 0, crypt<false>(keys, _mm_shuffle_epi8(number, reverse)));
      ++next;
      used = 0;
    }
    if (used == 0 && count - done >= kBlockBytes) {
      storeBlock(out, to + done, loadBlock(in, from + done) ^ loadBlock(stream, 0));
      done += used = kBlockBytes;
    } else {
      elementsOf<uint8_t>(out)[to + done] = elementsOf<uint8_t>(in)[from + done] ^ elementsOf<uint8_t>(stream)[used++];
      ++done;
    }
  }
  storeBlock(counter, 0, _mm_shuffle_epi8(reinterpret_cast<__m128i>(next), reverse));
  vm::known::CounterMode::used.set(mode, static_cast<int32_t>(used));
  return count;
}

// Multiplies in GHASH's field, GF(2^128), which is modulo x^128 + x^7 + x^2 + x + 1. The highest bit stands for 1, so a
// shift to the right multiplies by x.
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
  helpers.push_back({.intrinsic = vm::Intrinsic::CounterMode_implCrypt,
                     .function = function(cryptWithCounter),
                     .takesReceiver = true});
  helpers.push_back({.intrinsic = vm::Intrinsic::AESCrypt_implEncryptBlock,
                     .function = function(cryptBlock<false>),
                     .receiverField = vm::known::AESCrypt::roundKeys});
  helpers.push_back({.intrinsic = vm::Intrinsic::AESCrypt_implDecryptBlock,
                     .function = function(cryptBlock<true>),
                     .receiverField = vm::known::AESCrypt::roundKeys});
  helpers.push_back({vm::Intrinsic::GHASH_processBlocks, function(hashBlocks)});
}

}  // namespace jit
