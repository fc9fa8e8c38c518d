// CRC-32, CRC-32C and Adler-32. A CRC is the remainder of a polynomial, so a piece of the data may be replaced by its
// product with x to the power of a distance, and added to the data that far on. Polynomials have their bits reversed.
#include <immintrin.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "jit/library/blocks.h"

namespace jit {
namespace {

using Bytes = std::span<const uint8_t>;

constexpr uint32_t kCrc32Polynomial = 0xedb88320;
constexpr uint32_t kCrc32cPolynomial = 0x82f63b78;

// The shift makes up for the product of two reversed polynomials coming out one bit short.
consteval uint64_t powerOfX(int exponent, uint32_t modulus) {
  uint32_t power = 1U << 31;
  for (; exponent > 0; --exponent) power = power >> 1 ^ ((power & 1) != 0 ? modulus : 0);
  return uint64_t{power} << 1;
}

// Moves each block on by `Distance` bytes. Its two halves are 64 bits apart, and so have different factors.
template <uint32_t Modulus, int Distance, typename Blocks>
Blocks moved(const Blocks& blocks) {
  const Blocks factors =
      Blocks::inEach(OneBlock::of(powerOfX(8 * Distance - 32, Modulus), powerOfX(8 * Distance + 32, Modulus)));
  return blocks.template times<0, 0>(factors) ^ blocks.template times<1, 1>(factors);
}

// Folds whole groups of vectors into one block, if there are enough, and takes them from `data`. `carried` is to be
// added to the first block of the data; the result is to be added to the first block that is left.
template <uint32_t Modulus, typename Blocks>
OneBlock foldGroups(const OneBlock& carried, Bytes& data) {
  constexpr int kBytes = Blocks::kBytes;
  constexpr size_t kGroupBytes = size_t{4} * kBytes;
  if (data.size() < kGroupBytes + kBlockBytes) return carried;
  auto at = [&](int index) { return Blocks::load(&data[size_t{1} * index * kBytes]); };
  std::array<Blocks, 4> sums{at(0) ^ Blocks::inFirst(carried), at(1), at(2), at(3)};
  for (data = data.subspan(kGroupBytes); data.size() >= kGroupBytes + kBlockBytes; data = data.subspan(kGroupBytes)) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) sums[i] = moved<Modulus, kGroupBytes>(sums[i]) ^ at(i);
  }
  Blocks sum = moved<Modulus, 3 * kBytes>(sums[0]) ^ moved<Modulus, 2 * kBytes>(sums[1]) ^
               moved<Modulus, kBytes>(sums[2]) ^ sums[3];
  for (; data.size() >= kBytes + kBlockBytes; data = data.subspan(kBytes)) sum = moved<Modulus, kBytes>(sum) ^ at(0);
  if constexpr (Blocks::kBlocks == 1) {
    return moved<Modulus, kBlockBytes>(sum);
  } else {
    std::array<OneBlock, 4> blocks;
    sum.store(blocks.data());
    return moved<Modulus, 4 * kBlockBytes>(blocks[0]) ^ moved<Modulus, 3 * kBlockBytes>(blocks[1]) ^
           moved<Modulus, 2 * kBlockBytes>(blocks[2]) ^ moved<Modulus, kBlockBytes>(blocks[3]);
  }
}

// Folds all the whole blocks, of which there must be one, and leaves the rest in `data`. A `crc` is here the bare
// remainder, not inverted.
template <uint32_t Modulus, typename Widest>
OneBlock fold(uint32_t crc, Bytes& data) {
  OneBlock carried = OneBlock::of(0, crc);
  if constexpr (Widest::kBlocks > 1) carried = foldGroups<Modulus, Widest>(carried, data);
  OneBlock sum = foldGroups<Modulus, OneBlock>(carried, data);
  sum = sum ^ OneBlock::load(data.data());
  for (data = data.subspan(kBlockBytes); data.size() >= kBlockBytes; data = data.subspan(kBlockBytes))
    sum = moved<Modulus, kBlockBytes>(sum) ^ OneBlock::load(data.data());
  return sum;
}

consteval uint64_t inverseOf(uint64_t polynomial) {  // modulo x^32
  uint64_t inverse = 0;
  for (uint64_t rest = 1, bit = 0; bit < 32; ++bit) {
    if ((rest >> bit & 1) == 0) continue;
    inverse |= uint64_t{1} << bit;
    rest ^= polynomial << bit;
  }
  return inverse;
}

// The CRC-32 of one block: it is folded to 96 bits and then to 64, and Barrett's method divides those.
[[JIT_NARROW]] uint32_t crc32OfBlock(const OneBlock& block) {
  constexpr uint64_t kModulus = uint64_t{kCrc32Polynomial} << 1 | 1;
  auto lowWordTimes = [](const OneBlock& value, uint64_t factor) {
    return OneBlock(value.bits() & OneBlock::of(0, UINT32_MAX).bits()).times<0, 0>(OneBlock::of(0, factor));
  };
  OneBlock rest = block.times<0, 0>(OneBlock::of(0, powerOfX(96, kCrc32Polynomial))) ^ _mm_srli_si128(block.bits(), 8);
  rest = lowWordTimes(rest, powerOfX(64, kCrc32Polynomial)) ^ _mm_srli_si128(rest.bits(), 4);
  return _mm_extract_epi32((rest ^ lowWordTimes(lowWordTimes(rest, inverseOf(kModulus)), kModulus)).bits(), 1);
}

template <typename Widest>
uint32_t updateCrc32(uint32_t crc, Bytes data) {
  if (data.size() >= kBlockBytes) crc = ~crc32OfBlock(fold<kCrc32Polynomial, Widest>(~crc, data));
  return data.empty() ? crc : crc32(crc, data.data(), data.size());
}

// The processor has an instruction for this polynomial, which takes eight bytes at a time.
[[JIT_NARROW]] uint32_t finishCrc32c(uint32_t crc, Bytes data) {
  for (uint64_t word = 0; data.size() >= sizeof word; data = data.subspan(sizeof word)) {
    std::memcpy(&word, data.data(), sizeof word);
    crc = _mm_crc32_u64(crc, word);
  }
  for (const uint8_t byte : data) crc = _mm_crc32_u8(crc, byte);
  return crc;
}

template <typename Widest>
uint32_t updateCrc32c(uint32_t crc, Bytes data) {
  constexpr size_t kWorthFolding = 160;
  if (data.size() >= kWorthFolding) {
    std::array<uint8_t, kBlockBytes> folded;
    fold<kCrc32cPolynomial, Widest>(crc, data).store(folded.data());
    crc = finishCrc32c(0, folded);
  }
  return finishCrc32c(crc, data);
}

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
  uint32_t first = adler & 0xffff;
  uint32_t second = adler >> 16;
  for (const uint8_t byte : data) second += first += byte;
  return second % kModulus << 16 | first % kModulus;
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

template <typename Widest>
void addCrcs(LibraryHelpers& helpers) {
  using enum vm::Intrinsic;
  helpers.push_back({CRC32_updateBytes0, helperWith<Widest, ofArray<updateCrc32<Widest>>>()});
  helpers.push_back({CRC32_updateByteBuffer0, helperWith<Widest, ofMemory<updateCrc32<Widest>>>()});
  helpers.push_back({CRC32C_updateBytes, helperWith<Widest, ofArray<updateCrc32c<Widest>, true>>()});
  helpers.push_back({CRC32C_updateDirectByteBuffer, helperWith<Widest, ofMemory<updateCrc32c<Widest>, true>>()});
}

}  // namespace

void addChecksumHelpers(LibraryHelpers& helpers, HelperInstructions instructions) {
  instructions.hasWideCrypto ? addCrcs<FourBlocks>(helpers) : addCrcs<OneBlock>(helpers);
  helpers.push_back({vm::Intrinsic::Adler32_updateBytes, function(ofArray<updateAdler32>)});
  helpers.push_back({vm::Intrinsic::Adler32_updateByteBuffer, function(ofMemory<updateAdler32>)});
}

}  // namespace jit
