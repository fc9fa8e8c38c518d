// GHASH, the hash of Galois/counter mode: hash = (hash + block) * key, in the field GF(2^128).
//
// GHASH numbers its bits from the other end than the processor does. Appendix A of RFC 8452 shows that with the bytes
// of each block reversed, and the key multiplied by x, it becomes POLYVAL, whose product is a * b / x^128 modulo x^128
// + x^127 + x^126 + x^121 + 1. That needs no reversal of bits.
#include <array>

#include "jit/library/blocks.h"

namespace jit {
namespace {

using vm::Array;

constexpr uint64_t kHighTermsOfModulus = 0xc200'0000'0000'0000;

// A sum of products, of 256 bits in each block, in three overlapping parts. It is reduced only once.
template <typename Blocks>
class Products {
 public:
  void add(const Blocks& a, const Blocks& b) {
    low_ = low_ ^ a.template times<0, 0>(b);
    middle_ = middle_ ^ a.template times<0, 1>(b) ^ a.template times<1, 0>(b);
    high_ = high_ ^ a.template times<1, 1>(b);
  }

  // Twice adds the multiple of the modulus that clears the lowest 64 bits, and drops them.
  [[nodiscard]] Blocks reduced() const {
    const Blocks modulus = Blocks::inEach(OneBlock::of(0, kHighTermsOfModulus));
    const Blocks middle = middle_ ^ low_.withHalvesSwapped() ^ low_.template times<0, 0>(modulus);
    return high_ ^ middle.withHalvesSwapped() ^ middle.template times<0, 0>(modulus);
  }

 private:
  Blocks low_ = Blocks::inEach(OneBlock::of(0, 0));
  Blocks middle_ = low_;
  Blocks high_ = low_;
};

OneBlock multiply(const OneBlock& a, const OneBlock& b) {
  Products<OneBlock> product;
  product.add(a, b);
  return product.reduced();
}

OneBlock timesX(uint64_t high, uint64_t low) {
  const uint64_t overflow = -(high >> 63);  // a mask, so that the time does not depend on the key
  return OneBlock::of((high << 1 | low >> 63) ^ (overflow & kHighTermsOfModulus), low << 1 ^ (overflow & 1));
}

// Hashes whole groups of vectors, if there are enough to pay for the powers of the key, and moves `at` past them.
// Each block of a vector keeps a hash of its own, of every n-th block of the data, with the key to the power of n.
template <typename Blocks>
OneBlock hashGroups(OneBlock hash, const OneBlock& key, const uint8_t*& at, const uint8_t* end) {
  constexpr int kVectors = 4;
  constexpr ptrdiff_t kGroupBytes = ptrdiff_t{kVectors} * Blocks::kBytes;
  if (end - at < 2 * kGroupBytes) return hash;
  OneBlock step = key;
  for (int blocks = 1; blocks < Blocks::kBlocks; blocks *= 2) step = multiply(step, step);
  const OneBlock square = multiply(step, step);
  const std::array<Blocks, kVectors> powers{Blocks::inEach(multiply(square, square)),
                                            Blocks::inEach(multiply(square, step)), Blocks::inEach(square),
                                            Blocks::inEach(step)};
  auto next = [&] { return reversed(Blocks::load(std::exchange(at, at + Blocks::kBytes))); };
  Blocks sums = next() ^ Blocks::inFirst(hash);
  while (end - at >= kGroupBytes) {
    Products<Blocks> products;
#pragma GCC unroll 4
    for (int i = 1; i < kVectors; ++i) products.add(next(), powers[i]);
    products.add(sums, powers[0]);
    sums = products.reduced() ^ next();
  }
  std::array<uint8_t, Blocks::kBytes> blocks;
  sums.store(blocks.data());
  hash = OneBlock::of(0, 0);
  for (int i = 0; i < Blocks::kBytes; i += kBlockBytes) hash = multiply(hash ^ OneBlock::load(&blocks[i]), key);
  return hash;
}

// The state and the key are each two longs, the more significant first.
template <typename Widest>
int64_t hashBlocks(Array* data, int32_t start, int32_t blocks, Array* state, Array* subkey) {
  if (!holds(data, start, int64_t{blocks} * kBlockBytes) || !holds(state, 0, 2) || !holds(subkey, 0, 2))
    return kDeclined;
  const OneBlock key = timesX(elementsOf<uint64_t>(subkey)[0], elementsOf<uint64_t>(subkey)[1]);
  OneBlock hash = OneBlock::load(elementsOf<uint64_t>(state)).withHalvesSwapped();
  const uint8_t* at = elementsOf<uint8_t>(data) + start;
  const uint8_t* end = at + ptrdiff_t{blocks} * kBlockBytes;
  if constexpr (Widest::kBlocks > 1) hash = hashGroups<Widest>(hash, key, at, end);
  hash = hashGroups<OneBlock>(hash, key, at, end);
  for (; at != end; at += kBlockBytes) hash = multiply(hash ^ reversed(OneBlock::load(at)), key);
  hash.withHalvesSwapped().store(elementsOf<uint64_t>(state));
  return 0;
}

}  // namespace

void addGhashHelpers(LibraryHelpers& helpers, HelperInstructions instructions) {
  helpers.push_back({vm::Intrinsic::GHASH_processBlocks, instructions.hasWideCrypto
                                                             ? helperWith<FourBlocks, hashBlocks<FourBlocks>>()
                                                             : helperWith<OneBlock, hashBlocks<OneBlock>>()});
}

}  // namespace jit
