// CRC-32, CRC-32C and Adler-32. A CRC is the remainder of a polynomial, so a piece of the data may be replaced by its
// product with x to the power of a distance, and added to the data that far on. Polynomials have their bits reversed.
#include <immintrin.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "jit/library/helpers.h"

namespace jit {
namespace {

using Bytes = std::span<const uint8_t>;

consteval int64_t powerOfX(int exponent, uint32_t modulus) {
  uint32_t power = 1U << 31;
  for (; exponent > 0; --exponent) power = power >> 1 ^ ((power & 1) != 0 ? modulus : 0);
  return power;
}

// The factors that move the two halves of a 128-bit lane on by `Distance` bytes. The halves are 64 bits apart, and the
// shift makes up for the product of two reversed polynomials coming out one bit short.
template <uint32_t Modulus, int Distance>
__m128i factorsToMoveBy() {
  return _mm_set_epi64x(powerOfX(8 * Distance - 32, Modulus) << 1, powerOfX(8 * Distance + 32, Modulus) << 1);
}

// Folds the data into `sum`, which stands for the 16 bytes before the data. Leaves fewer than 16 bytes in `data`.
template <uint32_t Modulus>
[[gnu::target("avx2,pclmul")]] __m128i fold(__m128i sum, Bytes& data) {
  const __m128i factors = factorsToMoveBy<Modulus, sizeof sum>();
  for (; data.size() >= sizeof sum; data = data.subspan(sizeof sum)) {
    sum = _mm_clmulepi64_si128(sum, factors, 0x00) ^ _mm_clmulepi64_si128(sum, factors, 0x11) ^
          _mm_loadu_si128(reinterpret_cast<const __m128i*>(data.data()));
  }
  return sum;
}

// The same as fold, but in eight lanes at once. Leaves fewer than 128 bytes in `data`.
template <uint32_t Modulus>
[[gnu::target("avx2,pclmul,vpclmulqdq")]] __m128i foldWidely(__m128i sum, Bytes& data) {
  __m256i lanes[] = {{}, {}, {}, _mm256_set_m128i(sum, __m128i{})};
  const __m256i factors = _mm256_broadcastsi128_si256(factorsToMoveBy<Modulus, sizeof lanes>());
  for (; data.size() >= sizeof lanes; data = data.subspan(sizeof lanes)) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      lanes[i] = _mm256_clmulepi64_epi128(lanes[i], factors, 0x00) ^ _mm256_clmulepi64_epi128(lanes[i], factors, 0x11) ^
                 _mm256_loadu_si256(reinterpret_cast<const __m256i*>(data.data()) + i);
    }
  }
  const __m256i stored[] = {lanes[0], lanes[1], lanes[2], lanes[3]};
  Bytes folded(reinterpret_cast<const uint8_t*>(stored), sizeof stored);
  return fold<Modulus>(__m128i{}, folded);
}

// Folds the data down to 16 bytes and a short tail, which `Finish` takes. `crc` is the bare remainder, not inverted.
template <uint32_t Modulus, uint32_t (*Finish)(uint32_t, Bytes)>
[[gnu::target("avx2,pclmul")]] uint32_t updateCrc(uint32_t crc, Bytes data) {
  constexpr size_t kWorthFolding = 48;
  constexpr size_t kWorthFoldingWidely = 400;
  if (data.size() < kWorthFolding) return Finish(crc, data);
  __m128i sum =
      _mm_loadu_si128(reinterpret_cast<const __m128i*>(data.data())) ^ _mm_cvtsi32_si128(static_cast<int>(crc));
  data = data.subspan(sizeof sum);
  if (data.size() >= kWorthFoldingWidely && __builtin_cpu_supports("vpclmulqdq")) sum = foldWidely<Modulus>(sum, data);
  sum = fold<Modulus>(sum, data);
  return Finish(Finish(0, {reinterpret_cast<const uint8_t*>(&sum), sizeof sum}), data);
}

uint32_t finishCrc32(uint32_t crc, Bytes data) { return ~crc32(~crc, data.data(), data.size()); }

[[gnu::target("sse4.2")]] uint32_t finishCrc32c(uint32_t crc, Bytes data) {
  for (uint64_t word = 0; data.size() >= sizeof word; data = data.subspan(sizeof word)) {
    std::memcpy(&word, data.data(), sizeof word);
    crc = _mm_crc32_u64(crc, word);
  }
  for (const uint8_t byte : data) crc = _mm_crc32_u8(crc, byte);
  return crc;
}

constexpr uint32_t kCrc32Polynomial = 0xedb88320;
constexpr uint32_t kCrc32cPolynomial = 0x82f63b78;

uint32_t updateCrc32(uint32_t crc, Bytes data) { return ~updateCrc<kCrc32Polynomial, finishCrc32>(~crc, data); }
uint32_t updateCrc32c(uint32_t crc, Bytes data) { return updateCrc<kCrc32cPolynomial, finishCrc32c>(crc, data); }

// Adler-32 is two sums. Each byte counts once in the first. In the second it counts once for each byte from it to the
// end, which gives the weights within a vector.
[[gnu::target("avx2")]] uint32_t updateAdler32(uint32_t adler, Bytes data) {
  using Lanes = uint32_t __attribute__((vector_size(32)));
  constexpr uint64_t kModulus = 65521;
  constexpr size_t kMostVectors = 512;  // before a lane could overflow
  const __m256i weights = _mm256_setr_epi8(32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14,
                                           13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1);
  while (const size_t vectors = std::min(data.size() / sizeof(Lanes), kMostVectors)) {
    Lanes sums{};
    Lanes earlierSums{};
    Lanes weighted{};
    for (size_t i = 0; i < vectors; ++i) {
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(data.data()) + i);
      earlierSums += sums;
      sums += reinterpret_cast<Lanes>(_mm256_sad_epu8(bytes, _mm256_setzero_si256()));
      weighted +=
          reinterpret_cast<Lanes>(_mm256_madd_epi16(_mm256_maddubs_epi16(bytes, weights), _mm256_set1_epi16(1)));
    }
    uint64_t first = adler & 0xffff;
    uint64_t second = (adler >> 16) + first * vectors * sizeof(Lanes);
    for (int lane = 0; lane < 8; ++lane) {
      first += sums[lane];
      second += sizeof(Lanes) * earlierSums[lane] + weighted[lane];
    }
    adler = second % kModulus << 16 | first % kModulus;
    data = data.subspan(vectors * sizeof(Lanes));
  }
  return adler32(adler, data.data(), data.size());
}

// `extent` is the end of the range for CRC32C's methods, and its length for the others.
template <uint32_t (*Update)(uint32_t, Bytes), bool TakesEnd = false>
int64_t ofMemory(uint32_t sum, const uint8_t* base, int32_t start, int32_t extent) {
  const int64_t count = TakesEnd ? int64_t{extent} - start : extent;
  return count > 0 ? Update(sum, {base + start, static_cast<size_t>(count)}) : sum;
}

template <uint32_t (*Update)(uint32_t, Bytes), bool TakesEnd = false>
int64_t ofArray(uint32_t sum, vm::Array* bytes, int32_t start, int32_t extent) {
  if (!holds(bytes, start, TakesEnd ? int64_t{extent} - start : extent)) return kDeclined;
  return ofMemory<Update, TakesEnd>(sum, elementsOf<uint8_t>(bytes), start, extent);
}

}  // namespace

void addChecksumHelpers(LibraryHelpers& helpers) {
  helpers.insert(helpers.end(),
                 {
                     {vm::Intrinsic::CRC32_updateBytes0, function(ofArray<updateCrc32>)},
                     {vm::Intrinsic::CRC32_updateByteBuffer0, function(ofMemory<updateCrc32>)},
                     {vm::Intrinsic::CRC32C_updateBytes, function(ofArray<updateCrc32c, true>)},
                     {vm::Intrinsic::CRC32C_updateDirectByteBuffer, function(ofMemory<updateCrc32c, true>)},
                     {vm::Intrinsic::Adler32_updateBytes, function(ofArray<updateAdler32>)},
                     {vm::Intrinsic::Adler32_updateByteBuffer, function(ofMemory<updateAdler32>)},
                 });
}

}  // namespace jit
