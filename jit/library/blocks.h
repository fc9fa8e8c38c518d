// Vectors of 16-byte blocks, for AES and for the products of polynomials in CRCs and GHASH. The two classes have one
// interface, so that a kernel is written once, as a template, and serves processors with and without AVX-512.
//
// A template cannot choose its own instruction set. So a kernel has none, and `run` inlines it into a function that has
// the right one. The copy constructors are written out so that, where nothing is inlined, all functions agree to pass
// these objects in memory.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "jit/library/helpers.h"

#define JIT_NARROW gnu::target("avx2,aes,pclmul")
#define JIT_WIDE gnu::target("avx2,aes,pclmul,avx512f,avx512bw,avx512vl,vaes,vpclmulqdq")

namespace jit {

constexpr int kBlockBytes = 16;

// NOLINTBEGIN(modernize-use-equals-default, google-explicit-constructor)
class OneBlock {
 public:
  static constexpr int kBlocks = 1;
  static constexpr int kBytes = kBlockBytes;

  template <auto Kernel, typename... Parameters>
  [[JIT_NARROW, gnu::flatten]] static int64_t run(Parameters... arguments) {
    return Kernel(arguments...);
  }

  OneBlock() = default;
  OneBlock(const __m128i& bits) : bits_(bits) {}
  OneBlock(const OneBlock& other) : bits_(other.bits_) {}
  OneBlock& operator=(const OneBlock& other) = default;

  static OneBlock of(uint64_t high, uint64_t low) {
    return _mm_set_epi64x(static_cast<int64_t>(high), static_cast<int64_t>(low));
  }
  static OneBlock load(const void* at) { return _mm_loadu_si128(static_cast<const __m128i*>(at)); }
  static OneBlock inEach(const OneBlock& block) { return block; }
  static OneBlock inFirst(const OneBlock& block) { return block; }  // and zero in the others
  static OneBlock ascending() { return of(0, 0); }                  // each block holds its own index
  void store(void* at) const { _mm_storeu_si128(static_cast<__m128i*>(at), bits_); }

  [[nodiscard]] const __m128i& bits() const { return bits_; }
  [[nodiscard]] OneBlock last() const { return *this; }
  // The blocks that come before these: the last of `earlier`, and then all of these but the last.
  [[nodiscard]] static OneBlock predecessors(const OneBlock& earlier, const OneBlock& /*blocks*/) { return earlier; }

  OneBlock operator^(const OneBlock& other) const { return bits_ ^ other.bits_; }
  OneBlock operator+(const OneBlock& other) const { return _mm_add_epi64(bits_, other.bits_); }  // in 64-bit halves
  [[nodiscard]] OneBlock withHalvesSwapped() const { return _mm_shuffle_epi32(bits_, 0x4e); }
  [[nodiscard, JIT_NARROW]] OneBlock shuffled(const OneBlock& order) const {
    return _mm_shuffle_epi8(bits_, order.bits_);
  }
  // The carry-less product of one half of each operand.
  template <int OwnHalf, int OtherHalf>
  [[nodiscard, JIT_NARROW]] OneBlock times(const OneBlock& other) const {
    return _mm_clmulepi64_si128(bits_, other.bits_, OtherHalf << 4 | OwnHalf);
  }
  template <bool Decrypts>
  [[nodiscard, JIT_NARROW]] OneBlock aesRound(const OneBlock& key) const {
    return Decrypts ? _mm_aesdec_si128(bits_, key.bits_) : _mm_aesenc_si128(bits_, key.bits_);
  }
  template <bool Decrypts>
  [[nodiscard, JIT_NARROW]] OneBlock lastAesRound(const OneBlock& key) const {
    return Decrypts ? _mm_aesdeclast_si128(bits_, key.bits_) : _mm_aesenclast_si128(bits_, key.bits_);
  }

 private:
  __m128i bits_;
};

class FourBlocks {
 public:
  static constexpr int kBlocks = 4;
  static constexpr int kBytes = kBlocks * kBlockBytes;

  template <auto Kernel, typename... Parameters>
  [[JIT_WIDE, gnu::flatten]] static int64_t run(Parameters... arguments) {
    return Kernel(arguments...);
  }

  FourBlocks() = default;
  [[JIT_WIDE]] FourBlocks(const __m512i& bits) : bits_(bits) {}
  [[JIT_WIDE]] FourBlocks(const FourBlocks& other) : bits_(other.bits_) {}
  [[JIT_WIDE]] FourBlocks& operator=(const FourBlocks& other) {  // NOLINT(cert-oop54-cpp)
    bits_ = other.bits_;
    return *this;
  }

  // Where an operation has a mask of all ones, that is because g++ 12 wrongly warns of the form without a mask.
  [[JIT_WIDE]] static FourBlocks load(const void* at) { return _mm512_loadu_si512(at); }
  [[JIT_WIDE]] static FourBlocks inEach(const OneBlock& block) {
    return _mm512_maskz_broadcast_i32x4(0xffff, block.bits());
  }
  [[JIT_WIDE]] static FourBlocks inFirst(const OneBlock& block) {
    return _mm512_maskz_broadcast_i32x4(0x000f, block.bits());
  }
  [[JIT_WIDE]] static FourBlocks ascending() { return _mm512_set_epi64(0, 3, 0, 2, 0, 1, 0, 0); }
  [[JIT_WIDE]] void store(void* at) const { _mm512_storeu_si512(at, bits_); }

  [[nodiscard, JIT_WIDE]] OneBlock last() const { return _mm512_maskz_extracti32x4_epi32(0xf, bits_, 3); }
  [[nodiscard, JIT_WIDE]] static FourBlocks predecessors(const FourBlocks& earlier, const FourBlocks& blocks) {
    return _mm512_maskz_alignr_epi64(0xff, blocks.bits_, earlier.bits_, 6);
  }

  [[JIT_WIDE]] FourBlocks operator^(const FourBlocks& other) const { return bits_ ^ other.bits_; }
  [[JIT_WIDE]] FourBlocks operator+(const FourBlocks& other) const { return _mm512_add_epi64(bits_, other.bits_); }
  [[nodiscard, JIT_WIDE]] FourBlocks withHalvesSwapped() const {
    return _mm512_maskz_shuffle_epi32(0xffff, bits_, _MM_PERM_BADC);
  }
  [[nodiscard, JIT_WIDE]] FourBlocks shuffled(const FourBlocks& order) const {
    return _mm512_shuffle_epi8(bits_, order.bits_);
  }
  template <int OwnHalf, int OtherHalf>
  [[nodiscard, JIT_WIDE]] FourBlocks times(const FourBlocks& other) const {
    return _mm512_clmulepi64_epi128(bits_, other.bits_, OtherHalf << 4 | OwnHalf);
  }
  template <bool Decrypts>
  [[nodiscard, JIT_WIDE]] FourBlocks aesRound(const FourBlocks& key) const {
    return Decrypts ? _mm512_aesdec_epi128(bits_, key.bits_) : _mm512_aesenc_epi128(bits_, key.bits_);
  }
  template <bool Decrypts>
  [[nodiscard, JIT_WIDE]] FourBlocks lastAesRound(const FourBlocks& key) const {
    return Decrypts ? _mm512_aesdeclast_epi128(bits_, key.bits_) : _mm512_aesenclast_epi128(bits_, key.bits_);
  }

 private:
  __m512i bits_;
};
// NOLINTEND(modernize-use-equals-default, google-explicit-constructor)

// Between a big-endian number and a little-endian one, in each block.
template <typename Blocks>
Blocks reversed(const Blocks& blocks) {
  return blocks.shuffled(Blocks::inEach(OneBlock::of(0x0001'0203'0405'0607, 0x0809'0a0b'0c0d'0e0f)));
}

// Makes a helper of a kernel that has no instruction set of its own.
template <typename Blocks, auto Kernel, typename... Parameters>
const void* helperWith(int64_t (* /*kernel*/)(Parameters...)) {
  return function(&Blocks::template run<Kernel, Parameters...>);
}

template <typename Blocks, auto Kernel>
const void* helperWith() {
  return helperWith<Blocks, Kernel>(Kernel);
}

}  // namespace jit
