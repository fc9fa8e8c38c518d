// BigInteger's inner loops, 64 bits at a time. Products and common divisors come from the GNU MP library.
#include <gmp.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "jit/library/helpers.h"
#include "vm/known/known.h"

namespace jit {
namespace {

using vm::Array;
using Limb = mp_limb_t;

constexpr ptrdiff_t kMostLimbs = 256;  // of an operand that is kept on the stack

constinit struct {
  decltype(&mpn_mul) multiply;
  decltype(&mpn_sqr) square;
  decltype(&mpn_addmul_1) addMultiple;
  decltype(&mpn_add_n) add;
  decltype(&mpn_sub_n) subtract;
  decltype(&mpz_gcd) gcd;
} gmp{};

bool bindGmp(port::LibraryHandle library) {
  return bind(library, "__gmpn_mul", gmp.multiply) && bind(library, "__gmpn_sqr", gmp.square) &&
         bind(library, "__gmpn_addmul_1", gmp.addMultiple) && bind(library, "__gmpn_add_n", gmp.add) &&
         bind(library, "__gmpn_sub_n", gmp.subtract) && bind(library, "__gmpz_gcd", gmp.gcd);
}

constinit OptionalLibrary gmpLibrary{OptionalLibrary::Home::System, "libgmp.so.10", bindGmp};

// A BigInteger keeps 32-bit words, most significant first. A limb has 64 bits, and limbs come least significant first.
// So each form is the other with its words in reverse order.
[[gnu::target("avx2")]] void reverseWords(const void* from, ptrdiff_t count, void* to) {
  using Words = uint32_t __attribute__((vector_size(32), aligned(4)));
  const auto* in = static_cast<const uint32_t*>(from) + count;
  auto* out = static_cast<uint32_t*>(to);
  for (; count >= 8; count -= 8, out += 8) {
    const Words words = *reinterpret_cast<const Words*>(in -= 8);
    *reinterpret_cast<Words*>(out) = __builtin_shufflevector(words, words, 7, 6, 5, 4, 3, 2, 1, 0);
  }
  for (; count >= 2; count -= 2, out += 2) {  // whole limbs, which a later load of one can take from the store
    Limb limb = 0;
    std::memcpy(&limb, in -= 2, sizeof limb);
    limb = std::rotl(limb, 32);
    std::memcpy(out, &limb, sizeof limb);
  }
  if (count != 0) *out = in[-1];
}

void toLimbs(Array* array, ptrdiff_t count, Limb* limbs, ptrdiff_t start = 0) {
  const uint32_t* words = elementsOf<uint32_t>(array) + start;
  reverseWords(words + count % 2, count & -2, limbs);
  if (count % 2 != 0) limbs[count / 2] = *words;
}

int64_t multiplyToLength(Array* x, int32_t xLength, Array* y, int32_t yLength, Array* product) {
  constexpr ptrdiff_t kLimbsOnStack = 1024;
  if (xLength < 1 || yLength < 1 || !holds(x, 0, xLength) || !holds(y, 0, yLength) || !holds(product, xLength, yLength))
    return kDeclined;
  if (xLength < yLength) return multiplyToLength(y, yLength, x, xLength, product);
  const ptrdiff_t m = (xLength + ptrdiff_t{1}) / 2;
  const ptrdiff_t n = (yLength + ptrdiff_t{1}) / 2;
  Limb nearby[kLimbsOnStack];
  std::vector<Limb> large(2 * (m + n) > kLimbsOnStack ? 2 * (m + n) : 0);
  Limb* a = large.empty() ? nearby : large.data();
  Limb* b = a + m;
  Limb* sum = b + n;
  toLimbs(x, xLength, a);
  if (x == y && xLength == yLength) {
    gmp.square(sum, a, m);
  } else {
    toLimbs(y, yLength, b);
    gmp.multiply(sum, a, m, b, n);
  }
  reverseWords(sum, ptrdiff_t{xLength} + yLength, elementsOf<uint32_t>(product));
  return 0;
}

int64_t squareToLength(Array* x, int32_t length, Array* product, int32_t productLength) {
  return productLength == int64_t{2} * length ? multiplyToLength(x, length, x, length, product) : kDeclined;
}

// Montgomery multiplication: x * y / 2^(32 * length), modulo n. Each limb of the product's lower half has the multiple
// of n added that makes it zero, so the division only drops that half. `inverse` is -1 / n modulo 2^64.
int64_t montgomeryMultiply(Array* x, Array* y, Array* n, int32_t length, uint64_t inverse, Array* product) {
  const ptrdiff_t count = length / 2;
  if (length < 2 || length % 2 != 0 || count > kMostLimbs || !holds(x, 0, length) || !holds(y, 0, length) ||
      !holds(n, 0, length) || !holds(product, 0, length))
    return kDeclined;
  Limb a[kMostLimbs];
  Limb b[kMostLimbs];
  Limb sum[2 * kMostLimbs];
  toLimbs(x, length, a);
  if (x == y) {
    gmp.square(sum, a, count);
  } else {
    toLimbs(y, length, b);
    gmp.multiply(sum, a, count, b, count);
  }
  Limb* modulus = a;
  toLimbs(n, length, modulus);
  if (modulus[0] * inverse != ~Limb{0}) return kDeclined;
  // The limb that has become zero keeps the carry of its step, which belongs `count` limbs higher.
  for (ptrdiff_t i = 0; i < count; ++i) sum[i] = gmp.addMultiple(sum + i, modulus, count, sum[i] * inverse);
  Limb carry = gmp.add(sum, sum, sum + count, count);
  Limb* result = sum;
  for (Limb* reduced = b;; std::swap(result, reduced)) {
    const Limb borrow = gmp.subtract(reduced, result, modulus, count);
    if (borrow > carry) break;
    carry -= borrow;
  }
  reverseWords(result, length, elementsOf<uint32_t>(product));
  return 0;
}

int64_t montgomerySquare(Array* x, Array* n, int32_t length, uint64_t inverse, Array* product) {
  return montgomeryMultiply(x, x, n, length, inverse, product);
}

// A copy of a positive MutableBigInteger, in the form of GMP's integers.
class Operand {
 public:
  explicit Operand(vm::Ref<vm::Object> number) {
    Array* words = vm::known::MutableBigInteger::words.get(number).get();
    const int32_t start = vm::known::MutableBigInteger::offset.get(number);
    const int32_t length = vm::known::MutableBigInteger::length.get(number);
    if (length < 1 || length > 2 * kMostLimbs || !holds(words, start, length) ||
        elementsOf<uint32_t>(words)[start] == 0)
      return;
    toLimbs(words, length, limbs_, start);
    integer._mp_size = (length + 1) / 2;
  }

  __mpz_struct integer{kMostLimbs, 0, limbs_};  // zero if the number is not fit

 private:
  Limb limbs_[kMostLimbs];
};

// The JDK's method changes both numbers, and returns either. This one leaves the divisor in the first.
int64_t commonDivisor(vm::Object* first, vm::Object* second) {
  if (second == nullptr) return kDeclined;
  const vm::Ref<vm::Object> result(first);
  Operand a(result);
  const Operand b{vm::Ref<vm::Object>(second)};
  if (a.integer._mp_size == 0 || b.integer._mp_size == 0) return kDeclined;
  gmp.gcd(&a.integer, &a.integer, &b.integer);  // no longer than `a`, so GMP keeps those limbs
  const Limb* limbs = a.integer._mp_d;
  const int32_t length = 2 * a.integer._mp_size - (limbs[a.integer._mp_size - 1] >> 32 == 0 ? 1 : 0);
  reverseWords(limbs, length, elementsOf<uint32_t>(vm::known::MutableBigInteger::words.get(result).get()));
  vm::known::MutableBigInteger::offset.set(result, 0);
  vm::known::MutableBigInteger::length.set(result, length);
  return 0;
}

// Adds or subtracts a multiple of the `length` words that end before `from`, at the words that end before `to`. Returns
// the carry or the borrow.
template <bool Subtracts>
[[gnu::target("bmi2")]] int64_t addMultiple(uint32_t* to, const uint32_t* from, int32_t length, uint32_t factor) {
  auto limbAt = [](const uint32_t* words) { return Limb{words[0]} << 32 | words[1]; };
  // To subtract from a number is to add to its complement.
  constexpr Limb kFlip = Subtracts ? ~Limb{0} : 0;
  Limb carry = 0;
  for (; length >= 2; length -= 2) {
    from -= 2, to -= 2;
    const Wide step = Wide{limbAt(from)} * factor + (limbAt(to) ^ kFlip) + carry;
    const Limb swapped = std::rotl(static_cast<Limb>(step) ^ kFlip, 32);
    std::memcpy(to, &swapped, sizeof swapped);
    carry = static_cast<Limb>(step >> 64);
  }
  if (length == 0) return static_cast<int64_t>(carry);
  carry += Limb{from[-1]} * factor + static_cast<uint32_t>(to[-1] ^ kFlip);
  to[-1] = carry ^ kFlip;
  return static_cast<int64_t>(carry >> 32);
}

// `offset` counts from the end of `out`.
int64_t multiplyAdd(Array* out, Array* in, int32_t offset, int32_t length, uint32_t factor) {
  if (!holds(in, 0, length) || !holds(out, offset, length) || in == out) return kDeclined;
  return addMultiple<false>(elementsOf<uint32_t>(out) + out->length - offset, elementsOf<uint32_t>(in) + length, length,
                            factor);
}

// A step of long division. It changes the words that follow the one at `offset`.
int64_t multiplySubtract(Array* out, Array* in, uint32_t factor, int32_t length, int32_t offset) {
  if (!holds(in, 0, length) || !holds(out, int64_t{offset} + 1, length) || in == out) return kDeclined;
  return addMultiple<true>(elementsOf<uint32_t>(out) + offset + 1 + length, elementsOf<uint32_t>(in) + length, length,
                           factor);
}

// Sets out[i] to the 32 bits that begin `distance` bits into in[i], for each i below `count`. The order of the steps
// lets a shift to the left move the words down in their own array, and one to the right move them up.
template <bool ToLeft>
[[gnu::target("avx2,bmi2")]] void shiftWords(uint32_t* out, const uint32_t* in, int32_t count, int32_t distance) {
  using Words = uint32_t __attribute__((vector_size(32), aligned(4)));
  int32_t done = 0;
  for (; count - done >= 8; done += 8) {
    const int32_t i = ToLeft ? done : count - done - 8;
    *reinterpret_cast<Words*>(out + i) = *reinterpret_cast<const Words*>(in + i) << distance |
                                         *reinterpret_cast<const Words*>(in + i + 1) >> (32 - distance);
  }
  for (; done < count; ++done) {
    const int32_t i = ToLeft ? done : count - done - 1;
    out[i] = in[i] << distance | in[i + 1] >> (32 - distance);
  }
}

// To the right, the JDK's method starts at the word 0, or else at 1.
template <bool ToLeft>
int64_t shift(Array* out, Array* in, int32_t start, int32_t distance, int32_t count) {
  const bool readsOwnOutput = in == out && start != (ToLeft ? 0 : 1);
  if (distance <= 0 || distance >= 32 || (!ToLeft && start > 1) || readsOwnOutput || !holds(out, start, count) ||
      !holds(in, 1, count))
    return kDeclined;
  shiftWords<ToLeft>(elementsOf<uint32_t>(out) + start, elementsOf<uint32_t>(in), count,
                     ToLeft ? distance : 32 - distance);
  return 0;
}

}  // namespace

void addBigIntegerHelpers(LibraryHelpers& helpers) {
  using enum vm::Intrinsic;
  helpers.insert(helpers.end(),
                 {
                     {BigInteger_implMultiplyToLen, function(multiplyToLength), &gmpLibrary, 0, 4},
                     {BigInteger_implSquareToLen, function(squareToLength), &gmpLibrary, 0, 2},
                     {BigInteger_implMontgomeryMultiply, function(montgomeryMultiply), &gmpLibrary, 0, 5},
                     {BigInteger_implMontgomerySquare, function(montgomerySquare), &gmpLibrary, 0, 4},
                     {MutableBigInteger_binaryGCD, function(commonDivisor), &gmpLibrary},
                     {BigInteger_implMulAdd, function(multiplyAdd)},
                     {BigInteger_shiftLeftImplWorker, function(shift<true>)},
                     {BigInteger_shiftRightImplWorker, function(shift<false>)},
                     {MutableBigInteger_mulsub, function(multiplySubtract), nullptr, kWithoutReceiver},
                 });
}

}  // namespace jit
