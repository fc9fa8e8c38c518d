// AES and its modes, with the processor's instructions for it. A round takes several cycles, but the processor can
// start two in each cycle. So wherever a mode allows, many blocks go through each round together.
#include <algorithm>
#include <array>

#include "jit/library/blocks.h"
#include "vm/known/known.h"

namespace jit {
namespace {

using vm::Array;
using vm::Object;
using vm::Ref;

constexpr int kFewestRounds = 10;
constexpr int kMostRounds = 14;
constexpr int kVectorsTogether = 8;

uint8_t* bytesAt(Array* array, int32_t offset) { return elementsOf<uint8_t>(array) + offset; }

// The round keys of an AESCrypt, which keeps them as big-endian words. For decryption, it keeps the last key first.
template <bool Decrypts>
class Keys {
 public:
  static Keys ofCipher(Ref<Object> cipher) { return Keys(vm::known::AESCrypt::roundKeys.get(cipher).get()); }
  static Keys ofMode(Object* mode) {
    const Ref<Object> cipher = vm::known::FeedbackCipher::embeddedCipher.get(Ref<Object>(mode));
    return vm::known::AESCrypt::klass.is(cipher->type()) ? ofCipher(cipher) : Keys(nullptr);
  }

  // False if the cipher is not AES, or has no key yet.
  explicit operator bool() const { return rounds_ >= kFewestRounds && rounds_ <= kMostRounds; }

  template <typename Blocks, size_t Count>
  void crypt(std::array<Blocks, Count>& vectors) const {
    Blocks key = keyOf<Blocks>(0);
#pragma GCC unroll 8
    for (Blocks& each : vectors) each = each ^ key;
    for (int round = 1; round < rounds_; ++round) {
      key = keyOf<Blocks>(round);
#pragma GCC unroll 8
      for (Blocks& each : vectors) each = each.template aesRound<Decrypts>(key);
    }
    key = keyOf<Blocks>(Decrypts ? -1 : rounds_);
#pragma GCC unroll 8
    for (Blocks& each : vectors) each = each.template lastAesRound<Decrypts>(key);
  }

  [[nodiscard]] OneBlock crypt(const OneBlock& block) const {
    std::array blocks{block};
    crypt(blocks);
    return blocks[0];
  }

 private:
  explicit Keys(Array* words) : words_(words), rounds_(words != nullptr ? words->length / 4 - 1 : 0) {}

  template <typename Blocks>
  [[nodiscard]] Blocks keyOf(int round) const {
    const Blocks swapWords = Blocks::inEach(OneBlock::of(0x0c0d'0e0f'0809'0a0b, 0x0405'0607'0001'0203));
    return Blocks::inEach(OneBlock::load(bytesAt(words_, (round + (Decrypts ? 1 : 0)) * kBlockBytes)))
        .shuffled(swapWords);
  }

  Array* words_;
  int rounds_;
};

// Covers the whole blocks of `bytes`, widest groups first, with calls of step(room for a group, its offset).
template <typename Blocks, typename Step>
void forEachGroup(int64_t bytes, Step step) {
  int64_t at = 0;
  auto coverWith = [&](auto group) {
    for (; bytes - at >= static_cast<int64_t>(sizeof group); at += sizeof group) step(group, at);
  };
  coverWith(std::array<Blocks, kVectorsTogether>{});
  if constexpr (Blocks::kBlocks > 1) coverWith(std::array<Blocks, 1>{});
  coverWith(std::array<OneBlock, 1>{});
}

// A group is read before any of it is written, so the output may lie on or before the input, but not inside it.
bool canStream(Array* in, int32_t from, int32_t count, Array* out, int32_t to) {
  return holds(in, from, count) && holds(out, to, count) && !(in == out && to > from && to - from < count);
}

template <bool Decrypts>
int64_t cryptBlock(Object* cipher, Array* in, int32_t from, Array* out, int32_t to) {
  const auto keys = Keys<Decrypts>::ofCipher(Ref<Object>(cipher));
  if (!keys || !holds(in, from, kBlockBytes) || !holds(out, to, kBlockBytes)) return kDeclined;
  keys.crypt(OneBlock::load(bytesAt(in, from))).store(bytesAt(out, to));
  return 0;
}

// Electronic codebook mode: each block by itself.
template <typename Widest, bool Decrypts>
int64_t cryptEach(Object* mode, Array* in, int32_t from, int32_t count, Array* out, int32_t to) {
  const auto keys = Keys<Decrypts>::ofMode(mode);
  if (!keys || !canStream(in, from, count, out, to)) return kDeclined;
  forEachGroup<Widest>(count, [&]<typename Blocks, size_t Count>(std::array<Blocks, Count>& group, int64_t at) {
#pragma GCC unroll 8
    for (size_t i = 0; i < Count; ++i) group[i] = Blocks::load(bytesAt(in, from) + at + i * Blocks::kBytes);
    keys.crypt(group);
#pragma GCC unroll 8
    for (size_t i = 0; i < Count; ++i) group[i].store(bytesAt(out, to) + at + i * Blocks::kBytes);
  });
  return count;
}

// Cipher block chaining adds the previous block of ciphertext to each block of plaintext. So it encrypts one block
// after another, but can decrypt them all at once.
template <typename Widest, bool Decrypts>
int64_t cryptChained(Object* mode, Array* in, int32_t from, int32_t count, Array* out, int32_t to) {
  const auto keys = Keys<Decrypts>::ofMode(mode);
  Array* chain = vm::known::CipherBlockChaining::previousBlock.get(Ref<Object>(mode)).get();
  if (!keys || !holds(chain, 0, kBlockBytes) || count % kBlockBytes != 0 || !canStream(in, from, count, out, to))
    return kDeclined;
  OneBlock previous = OneBlock::load(bytesAt(chain, 0));
  if constexpr (Decrypts) {
    forEachGroup<Widest>(count, [&]<typename Blocks, size_t Count>(std::array<Blocks, Count>& group, int64_t at) {
      std::array<Blocks, Count> added;
      Blocks earlier = Blocks::inEach(previous);
#pragma GCC unroll 8
      for (size_t i = 0; i < Count; ++i) {
        group[i] = Blocks::load(bytesAt(in, from) + at + i * Blocks::kBytes);
        added[i] = Blocks::predecessors(earlier, group[i]);
        earlier = group[i];
      }
      keys.crypt(group);
#pragma GCC unroll 8
      for (size_t i = 0; i < Count; ++i) (group[i] ^ added[i]).store(bytesAt(out, to) + at + i * Blocks::kBytes);
      previous = earlier.last();
    });
  } else {
    for (int64_t at = 0; at < count; at += kBlockBytes) {
      previous = keys.crypt(OneBlock::load(bytesAt(in, from) + at) ^ previous);
      previous.store(bytesAt(out, to) + at);
    }
  }
  previous.store(bytesAt(chain, 0));
  return count;
}

// Counter mode adds a key stream, which is the encryption of a big-endian counter. The mode keeps the stream's last
// block, and how much of that is used.
template <typename Widest>
int64_t cryptWithCounter(Object* receiver, Array* in, int32_t from, int32_t count, Array* out, int32_t to) {
  const Ref<Object> mode(receiver);
  const auto keys = Keys<false>::ofMode(receiver);
  Array* counter = vm::known::CounterMode::counter.get(mode).get();
  Array* stream = vm::known::CounterMode::encryptedCounter.get(mode).get();
  if (!keys || !holds(counter, 0, kBlockBytes) || !holds(stream, 0, kBlockBytes) ||
      !canStream(in, from, count, out, to))
    return kDeclined;
  uint64_t halves[2];
  reversed(OneBlock::load(bytesAt(counter, 0))).store(halves);
  // The vectors carry nothing from the counter's low half into its high half.
  if (halves[0] + count / kBlockBytes + 1 < halves[0]) return kDeclined;
  OneBlock next = OneBlock::load(halves);

  const uint8_t* source = bytesAt(in, from);
  uint8_t* target = bytesAt(out, to);
  int64_t left = count;
  auto used = static_cast<uint32_t>(vm::known::CounterMode::used.get(mode));
  auto useUpStream = [&] {
    for (; used < kBlockBytes && left > 0; --left)
      *target++ = *source++ ^ *bytesAt(stream, static_cast<int32_t>(used++));
  };
  useUpStream();
  forEachGroup<Widest>(left, [&]<typename Blocks, size_t Count>(std::array<Blocks, Count>& group, int64_t at) {
    Blocks numbers = Blocks::inEach(next) + Blocks::ascending();
#pragma GCC unroll 8
    for (Blocks& each : group) {
      each = reversed(numbers);
      numbers = numbers + Blocks::inEach(OneBlock::of(0, Blocks::kBlocks));
    }
    next = next + OneBlock::of(0, Count * Blocks::kBlocks);
    keys.crypt(group);
#pragma GCC unroll 8
    for (size_t i = 0; i < Count; ++i, at += Blocks::kBytes) (group[i] ^ Blocks::load(source + at)).store(target + at);
  });
  source += left & -kBlockBytes;
  target += left & -kBlockBytes;
  if ((left %= kBlockBytes) > 0) {
    keys.crypt(reversed(next)).store(bytesAt(stream, 0));
    next = next + OneBlock::of(0, 1);
    used = 0;
    useUpStream();
  }
  reversed(next).store(bytesAt(counter, 0));
  vm::known::CounterMode::used.set(mode, static_cast<int32_t>(used));
  return count;
}

template <typename Widest>
void addModes(LibraryHelpers& helpers) {
  using enum vm::Intrinsic;
  helpers.push_back({ElectronicCodeBook_implECBEncrypt, helperWith<Widest, cryptEach<Widest, false>>()});
  helpers.push_back({ElectronicCodeBook_implECBDecrypt, helperWith<Widest, cryptEach<Widest, true>>()});
  helpers.push_back({CipherBlockChaining_implDecrypt, helperWith<Widest, cryptChained<Widest, true>>()});
  helpers.push_back({CounterMode_implCrypt, helperWith<Widest, cryptWithCounter<Widest>>()});
}

}  // namespace

void addAesHelpers(LibraryHelpers& helpers, HelperInstructions instructions) {
  using enum vm::Intrinsic;
  helpers.push_back({AESCrypt_implEncryptBlock, helperWith<OneBlock, cryptBlock<false>>()});
  helpers.push_back({AESCrypt_implDecryptBlock, helperWith<OneBlock, cryptBlock<true>>()});
  helpers.push_back({CipherBlockChaining_implEncrypt, helperWith<OneBlock, cryptChained<OneBlock, false>>()});
  instructions.hasWideCrypto ? addModes<FourBlocks>(helpers) : addModes<OneBlock>(helpers);
}

}  // namespace jit
