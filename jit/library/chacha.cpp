// The cipher ChaCha20 and the authenticator Poly1305 (RFC 8439).
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "jit/library/helpers.h"

namespace jit {
namespace {

using vm::Array;

constexpr int kWords = 16;  // in a block of ChaCha20

template <typename Lanes>
[[gnu::always_inline]] inline void mix(Lanes& sum, const Lanes& added, Lanes& rotated, int distance) {
  sum += added;
  rotated ^= sum;
  rotated = rotated << distance | rotated >> (32 - distance);
}

template <typename Lanes>
[[gnu::always_inline]] inline void quarterRound(Lanes& a, Lanes& b, Lanes& c, Lanes& d) {
  mix(a, b, d, 16);
  mix(c, d, b, 12);
  mix(a, b, d, 8);
  mix(c, d, b, 7);
}

// Takes lanes from `a` and `b` in turn: those of their first halves into `out[0]`, and the rest into `out[1]`.
template <typename Lanes, size_t... I>
[[gnu::always_inline]] inline void interleave(const Lanes& a, const Lanes& b, Lanes* out,
                                              std::index_sequence<I...> /*lanes*/) {
  constexpr size_t kLanes = sizeof...(I);
  out[0] = __builtin_shufflevector(a, b, (I / 2 + I % 2 * kLanes)...);
  out[1] = __builtin_shufflevector(a, b, (I / 2 + I % 2 * kLanes + kLanes / 2)...);
}

// Makes one block of the key stream in each lane, from successive counters, and returns how many bytes that is.
template <typename Lanes>
[[gnu::always_inline]] inline int64_t makeKeyStream(Array* state, Array* stream) {
  constexpr int kLanes = sizeof(Lanes) / sizeof(uint32_t);
  constexpr int kCounter = 12;
  constexpr int kDoubleRounds = 10;
  static constexpr std::array<uint32_t, 4> kConstants{0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
  if (!holds(state, 0, kWords) || !holds(stream, 0, sizeof(Lanes[kWords]))) return kDeclined;
  Lanes start[kWords];
  Lanes words[kWords];
#pragma GCC unroll 16
  for (int i = 0; i < kWords; ++i) start[i] = Lanes{} + (i < 4 ? kConstants[i] : elementsOf<uint32_t>(state)[i]);
  static constexpr std::array<uint32_t, 16> kAscending{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  std::memcpy(&words[kCounter], kAscending.data(), sizeof(Lanes));
  start[kCounter] += words[kCounter];
#pragma GCC unroll 16
  for (int i = 0; i < kWords; ++i) words[i] = start[i];
  for (int round = 0; round < kDoubleRounds; ++round) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) quarterRound(words[i], words[4 + i], words[8 + i], words[12 + i]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i)
      quarterRound(words[i], words[4 + (i + 1) % 4], words[8 + (i + 2) % 4], words[12 + (i + 3) % 4]);
  }
#pragma GCC unroll 16
  for (int i = 0; i < kWords; ++i) words[i] += start[i];
    // Four perfect shuffles bring the 16 words of each lane together.
#pragma GCC unroll 4
  for (int step = 0; step < 4; ++step) {
    const Lanes* from = step % 2 == 0 ? words : start;
#pragma GCC unroll 8
    for (int i = 0; i < kWords / 2; ++i)
      interleave(from[i], from[i + kWords / 2], (step % 2 == 0 ? start : words) + 2 * i,
                 std::make_index_sequence<kLanes>());
  }
#pragma GCC unroll 16
  for (int i = 0; i < kWords; ++i) std::memcpy(elementsOf<uint32_t>(stream) + i * kLanes, &words[i], sizeof(Lanes));
  return sizeof start;
}

[[gnu::target("avx2")]] int64_t makeEightBlocks(Array* state, Array* stream) {
  using Lanes = uint32_t __attribute__((vector_size(32)));
  return makeKeyStream<Lanes>(state, stream);
}

[[gnu::target("avx512f")]] int64_t makeSixteenBlocks(Array* state, Array* stream) {
  using Lanes = uint32_t __attribute__((vector_size(64)));
  return makeKeyStream<Lanes>(state, stream);
}

constexpr int kLimbs = 5;
constexpr int kLimbBits = 26;
constexpr uint64_t kLimbMask = (1 << kLimbBits) - 1;
constexpr ptrdiff_t kMessageBlockBytes = 16;

// A number modulo 2^130 - 5, or a vector of them, in the JDK's form. Limbs may exceed their 26 bits by a little.
template <typename Limb>
struct Residue {
  Limb limbs[kLimbs];

  // A block of the message is a little-endian number, with a one above its last bit.
  [[gnu::always_inline]] void addBlock(const Limb& low, const Limb& high) {
    limbs[0] += low & kLimbMask;
    limbs[1] += low >> 26 & kLimbMask;
    limbs[2] += (low >> 52 | high << 12) & kLimbMask;
    limbs[3] += high >> 14 & kLimbMask;
    limbs[4] += high >> 40 | 1 << 24;
  }

  // Whatever passes 2^130 comes round as five times as much.
  [[gnu::always_inline]] void multiply(const Residue<uint64_t>& factor) {
    Limb sums[kLimbs] = {};
#pragma GCC unroll 25
    for (int step = 0; step < kLimbs * kLimbs; ++step) {
      const int i = step / kLimbs;
      const int j = step % kLimbs;
      sums[(i + j) % kLimbs] += limbs[i] * (factor.limbs[j] * (i + j < kLimbs ? 1 : 5));
    }
    // Two rounds of carries, each of which is independent of the others in its round.
    carry(sums, limbs);
    carry(limbs, sums);
    std::memcpy(limbs, sums, sizeof limbs);
  }

 private:
  [[gnu::always_inline]] static void carry(const Limb* from, Limb* to) {
    to[0] = (from[0] & kLimbMask) + (from[kLimbs - 1] >> kLimbBits) * 5;
#pragma GCC unroll 4
    for (int i = 1; i < kLimbs; ++i) to[i] = (from[i] & kLimbMask) + (from[i - 1] >> kLimbBits);
  }
};

// The JDK's limbs may be negative. Adding twice the modulus, limb by limb, makes them positive.
std::optional<Residue<uint64_t>> residueOf(Array* limbs) {
  if (!holds(limbs, 0, kLimbs)) return std::nullopt;
  Residue<uint64_t> residue{};
  for (int i = 0; i < kLimbs; ++i) {
    residue.limbs[i] = elementsOf<uint64_t>(limbs)[i] + 2 * (kLimbMask - (i == 0 ? 4 : 0));
    if (residue.limbs[i] > 4 * kLimbMask) return std::nullopt;
  }
  return residue;
}

// sum = (sum + block) * key, for each block. Each of n lanes takes every n-th block, with the key to the power of n.
template <typename Lanes, size_t... I>
[[gnu::always_inline]] inline int64_t authenticate(Array* data, int32_t start, int32_t count, Array* sumLimbs,
                                                   Array* keyLimbs, std::index_sequence<I...> /*lanes*/) {
  constexpr int kLanes = sizeof...(I);
  constexpr ptrdiff_t kRowBytes = kLanes * kMessageBlockBytes;
  std::optional<Residue<uint64_t>> sum = residueOf(sumLimbs);
  const std::optional<Residue<uint64_t>> key = residueOf(keyLimbs);
  if (!holds(data, start, count) || !sum || !key) return kDeclined;
  if (count < kMessageBlockBytes) return 0;
  const uint8_t* at = elementsOf<uint8_t>(data) + start;
  const uint8_t* end = at + count;
  if (count >= 3 * kRowBytes) {
    Residue<uint64_t> power = *key;
    for (int lanes = 1; lanes < kLanes; lanes *= 2) power.multiply(Residue(power));
    Residue<Lanes> sums{};
    for (int i = 0; i < kLimbs; ++i) sums.limbs[i][0] = std::exchange(sum->limbs[i], 0);
    while (true) {
      Lanes row[2];
      std::memcpy(row, std::exchange(at, at + kRowBytes), sizeof row);
      sums.addBlock(__builtin_shufflevector(row[0], row[1], (2 * I)...),
                    __builtin_shufflevector(row[0], row[1], (2 * I + 1)...));
      if (end - at < kRowBytes) break;
      sums.multiply(power);
    }
    const Residue<Lanes> last = sums;
    for (int lane = 0; lane < kLanes; ++lane) {
      for (int i = 0; i < kLimbs; ++i) sum->limbs[i] += last.limbs[i][lane];
      sum->multiply(*key);
    }
  }
  for (uint64_t block[2]; end - at >= kMessageBlockBytes; at += kMessageBlockBytes) {
    std::memcpy(block, at, sizeof block);
    sum->addBlock(block[0], block[1]);
    sum->multiply(*key);
  }
  std::memcpy(elementsOf<uint64_t>(sumLimbs), sum->limbs, sizeof sum->limbs);
  return 0;
}

[[gnu::target("avx2")]] int64_t authenticateByFour(Array* data, int32_t start, int32_t count, Array* sum, Array* key) {
  using Lanes = uint64_t __attribute__((vector_size(32)));
  return authenticate<Lanes>(data, start, count, sum, key, std::make_index_sequence<4>());
}

[[gnu::target("avx512f,avx512dq")]] int64_t authenticateByEight(Array* data, int32_t start, int32_t count, Array* sum,
                                                                Array* key) {
  using Lanes = uint64_t __attribute__((vector_size(64)));
  return authenticate<Lanes>(data, start, count, sum, key, std::make_index_sequence<8>());
}

}  // namespace

void addChaChaHelpers(LibraryHelpers& helpers, HelperInstructions instructions) {
  helpers.push_back({vm::Intrinsic::ChaCha20Cipher_implChaCha20Block,
                     function(instructions.hasAvx512 ? makeSixteenBlocks : makeEightBlocks)});
  helpers.push_back({vm::Intrinsic::Poly1305_processMultipleBlocks,
                     function(instructions.hasAvx512 ? authenticateByEight : authenticateByFour), nullptr,
                     kWithoutReceiver});
}

}  // namespace jit
