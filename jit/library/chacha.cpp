// The cipher ChaCha20 and the authenticator Poly1305 (RFC 8439).
#include <array>
#include <cstring>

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
  for (int i = 0; i < kWords; ++i) start[i] = Lanes{} + (i < 4 ? kConstants[i] : elementsOf<uint32_t>(state)[i]);
  for (int lane = 0; lane < kLanes; ++lane) start[kCounter][lane] += lane;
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
  for (int i = 0; i < kWords; ++i) start[i] += words[i];
  auto* out = elementsOf<uint32_t>(stream);
  for (int lane = 0; lane < kLanes; ++lane) {
#pragma GCC unroll 16
    for (int i = 0; i < kWords; ++i) out[lane * kWords + i] = start[i][lane];
  }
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

// A number that is reduced modulo 2^130 - 5 only so far that `top` is small.
struct Residue {
  static constexpr int kLimbs = 5;
  static constexpr int kLimbBits = 26;
  static constexpr int64_t kLimbMask = (1 << kLimbBits) - 1;

  Wide low = 0;
  uint64_t top = 0;  // the bits from 2^128 up

  // The JDK's limbs may be negative. Adding a multiple of the modulus makes the whole positive.
  static Residue ofLimbs(const int64_t* limbs, int64_t addedModuli) {
    Residue residue;
    int64_t carry = -5 * addedModuli;
    for (int i = 0; i < kLimbs - 1; ++i) {
      carry += limbs[i];
      residue.low |= Wide{static_cast<uint64_t>(carry & kLimbMask)} << (i * kLimbBits);
      carry >>= kLimbBits;
    }
    const auto last = static_cast<uint64_t>(carry + limbs[kLimbs - 1] + (addedModuli << kLimbBits));
    residue.low |= Wide{last} << kLastLimbShift;
    residue.top = last >> (128 - kLastLimbShift);
    return residue;
  }

  void toLimbs(int64_t* limbs) const {
    for (int i = 0; i < kLimbs - 1; ++i) limbs[i] = static_cast<int64_t>(low >> (i * kLimbBits)) & kLimbMask;
    limbs[kLimbs - 1] = static_cast<int64_t>(low >> kLastLimbShift | top << (128 - kLastLimbShift));
  }

  void add(Wide other) { top += __builtin_add_overflow(low, other, &low) ? 1 : 0; }

  // 2^130 counts as 5. The key's upper half is a multiple of 4, so 2^128 times that half counts as 5/4 of it.
  void multiply(uint64_t keyLow, uint64_t keyHigh) {
    const uint64_t wrapped = keyHigh + (keyHigh >> 2);
    const auto first = static_cast<uint64_t>(low);
    const auto second = static_cast<uint64_t>(low >> 64);
    const Wide ones = Wide{first} * keyLow + Wide{second} * wrapped;
    const Wide middle = Wide{first} * keyHigh + Wide{second} * keyLow + Wide{top * wrapped} + (ones >> 64);
    const uint64_t high = top * keyLow + static_cast<uint64_t>(middle >> 64);
    low = middle << 64 | static_cast<uint64_t>(ones);
    top = high & 3;
    add((high >> 2) + (high & ~uint64_t{3}));
  }

 private:
  static constexpr int kLastLimbShift = (kLimbs - 1) * kLimbBits;
};

[[gnu::target("bmi2")]] int64_t authenticateBlocks(Array* data, int32_t start, int32_t count, Array* sumLimbs,
                                                   Array* keyLimbs) {
  constexpr Wide kClampedBits = ~(Wide{0x0fff'fffc'0fff'fffc} << 64 | 0x0fff'fffc'0fff'ffff);
  constexpr uint64_t kLargestTop = 8;  // so that its products with the key fit in 64 bits
  if (!holds(data, start, count) || !holds(sumLimbs, 0, Residue::kLimbs) || !holds(keyLimbs, 0, Residue::kLimbs))
    return kDeclined;
  const Residue key = Residue::ofLimbs(elementsOf<int64_t>(keyLimbs), 0);
  Residue sum = Residue::ofLimbs(elementsOf<int64_t>(sumLimbs), 1);
  if (key.top != 0 || (key.low & kClampedBits) != 0 || sum.top > kLargestTop) return kDeclined;
  if (count < static_cast<int32_t>(sizeof(Wide))) return 0;
  const uint8_t* at = elementsOf<uint8_t>(data) + start;
  for (Wide block = 0; count >= static_cast<int32_t>(sizeof block); count -= sizeof block, at += sizeof block) {
    std::memcpy(&block, at, sizeof block);
    sum.add(block);
    ++sum.top;  // each block has a one above its last bit
    sum.multiply(static_cast<uint64_t>(key.low), static_cast<uint64_t>(key.low >> 64));
  }
  sum.toLimbs(elementsOf<int64_t>(sumLimbs));
  return 0;
}

}  // namespace

void addChaChaHelpers(LibraryHelpers& helpers, HelperInstructions instructions) {
  helpers.push_back({vm::Intrinsic::ChaCha20Cipher_implChaCha20Block,
                     function(instructions.hasAvx512 ? makeSixteenBlocks : makeEightBlocks)});
  helpers.push_back({vm::Intrinsic::Poly1305_processMultipleBlocks, function(authenticateBlocks), nullptr, kWithoutReceiver});
}

}  // namespace jit
