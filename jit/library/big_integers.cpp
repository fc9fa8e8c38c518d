// BigInteger's products, 64 bits at a time.
#include <algorithm>
#include <bit>
#include <cstring>

#include "jit/library/helpers.h"

namespace jit {
namespace {

using vm::Array;

constexpr size_t kMostMontgomeryLimbs = 256;

// A BigInteger keeps 32-bit words, most significant first. The helpers compute with limbs, which have 64 bits and come
// least significant first.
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

// Subtracts the modulus from a sum that has one limb more, unless that would make it negative.
bool subtractIfPossible(uint64_t* sum, const uint64_t* modulus, size_t count) {
  uint64_t difference[kMostMontgomeryLimbs + 1];
  uint64_t borrow = 0;
  for (size_t i = 0; i <= count; ++i) {
    const Wide step = Wide{sum[i]} - (i < count ? modulus[i] : 0) - borrow;
    difference[i] = static_cast<uint64_t>(step);
    borrow = static_cast<uint64_t>(step >> 127);
  }
  if (borrow == 0) std::copy_n(difference, count + 1, sum);
  return borrow == 0;
}

// One column of a long multiplication: the sum of the products of equal weight, plus the carry from earlier columns.
struct Column {
  Wide low = 0;
  uint64_t high = 0;

  void add(uint64_t a, uint64_t b) { high += __builtin_add_overflow(low, Wide{a} * b, &low) ? 1 : 0; }
};

// Montgomery multiplication, column by column: x * y / 2^(32 * length), modulo n. Each column of the lower half has the
// multiple of n added that makes it zero, so the division only drops that half. `inverse` is -1 / n modulo 2^64.
int64_t montgomeryMultiply(Array* x, Array* y, Array* n, int32_t length, uint64_t inverse, Array* product) {
  const size_t count = length / 2;
  if (length < 2 || length % 2 != 0 || count > kMostMontgomeryLimbs || !holds(x, 0, length) || !holds(y, 0, length) ||
      !holds(n, 0, length) || !holds(product, 0, length))
    return kDeclined;
  uint64_t a[kMostMontgomeryLimbs];
  uint64_t b[kMostMontgomeryLimbs];
  uint64_t modulus[kMostMontgomeryLimbs];
  uint64_t sum[kMostMontgomeryLimbs + 1];
  toLimbs(elementsOf<uint32_t>(x), length, a);
  toLimbs(elementsOf<uint32_t>(y), length, b);
  toLimbs(elementsOf<uint32_t>(n), length, modulus);
  if (modulus[0] * inverse != ~uint64_t{0}) return kDeclined;
  uint64_t multiples[kMostMontgomeryLimbs];
  Column column;
  for (size_t i = 0; i < 2 * count; ++i) {
    for (size_t j = i < count ? 0 : i - count + 1; j < std::min(i, count); ++j) {
      column.add(a[j], b[i - j]);
      column.add(multiples[j], modulus[i - j]);
    }
    if (i < count) {
      column.add(a[i], b[0]);
      multiples[i] = static_cast<uint64_t>(column.low) * inverse;
      column.add(multiples[i], modulus[0]);
    } else {
      sum[i - count] = static_cast<uint64_t>(column.low);
    }
    column = {column.low >> 64 | Wide{column.high} << 64};
  }
  sum[count] = static_cast<uint64_t>(column.low);
  while (subtractIfPossible(sum, modulus, count)) {
  }
  fromLimbs(sum, elementsOf<uint32_t>(product), length);
  return 0;
}

int64_t montgomerySquare(Array* x, Array* n, int32_t length, uint64_t inverse, Array* product) {
  return montgomeryMultiply(x, x, n, length, inverse, product);
}

}  // namespace

void addBigIntegerHelpers(LibraryHelpers& helpers) {
  helpers.insert(helpers.end(), {
                                    {vm::Intrinsic::BigInteger_implMultiplyToLen, function(multiplyToLength), 4},
                                    {vm::Intrinsic::BigInteger_implSquareToLen, function(squareToLength), 2},
                                    {vm::Intrinsic::BigInteger_implMontgomeryMultiply, function(montgomeryMultiply), 5},
                                    {vm::Intrinsic::BigInteger_implMontgomerySquare, function(montgomerySquare), 4},
                                    {vm::Intrinsic::BigInteger_implMulAdd, function(multiplyAdd)},
                                });
}

}  // namespace jit
