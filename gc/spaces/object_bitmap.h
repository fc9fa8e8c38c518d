// One bit for each address at which an object can start; a word of bits covers exactly one card.
//
// It is the mark bitmap, and between collections it still says where the objects of a TenureSpace start. So dead
// objects vanish without being touched, and free memory needs no headers.
#pragma once

#include <atomic>
#include <bit>

#include "gc/card_table.h"
#include "gc/object_model.h"
#include "gc/spaces/side_table.h"

namespace gc {

constexpr size_t kCardBytes = size_t{1} << kCardShift;
static_assert(kCardBytes == 64 * kObjectAlignment);

class ObjectBitmap {
 public:
  ObjectBitmap() : words_(port::kHeapRange.end / kCardBytes - kFirstCard, port::Access::None) {}

  // The bits of a range can be used only after this. False if the system has no memory for them.
  [[nodiscard]] bool commit(AddressRange range) const {
    return words_.commit(range.start / kCardBytes - kFirstCard, range.end / kCardBytes - kFirstCard);
  }

  static uint64_t bitOf(uintptr_t address) { return uint64_t{1} << (address / kObjectAlignment % 64); }
  [[nodiscard]] uint64_t& wordOf(uintptr_t address) const { return words_[address / kCardBytes - kFirstCard]; }

  [[nodiscard]] bool test(uintptr_t address) const {
    return (std::atomic_ref(wordOf(address)).load(std::memory_order_relaxed) & bitOf(address)) != 0;
  }
  void set(uintptr_t address) const { wordOf(address) |= bitOf(address); }
  // Sets the bit atomically. True if it was clear, so exactly one of several racing workers wins.
  [[nodiscard]] bool claim(uintptr_t address) const {
    const uint64_t bit = bitOf(address);
    return (std::atomic_ref(wordOf(address)).fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
  }

  // Here and below, a range starts on a card, and is extended to end on one.
  void clear(AddressRange range) const {
    std::memset(&wordOf(range.start), 0, port::alignUp(range.size(), kCardBytes) / kCardBytes * sizeof(uint64_t));
  }

  template <typename Visit>
  void forEachObject(AddressRange range, Visit&& visit) const {
    for (uintptr_t card = range.start; card < range.end; card += kCardBytes) forEachIn(wordOf(card), card, visit);
  }

  template <typename Visit>
  static void forEachIn(uint64_t word, uintptr_t card, Visit&& visit) {
    for (; word != 0; word &= word - 1) visit(objectAt(card + std::countr_zero(word) * kObjectAlignment));
  }

  // The last object that starts in the card, or null.
  [[nodiscard]] Object* lastIn(uintptr_t card) const {
    const uint64_t word = std::atomic_ref(wordOf(card)).load(std::memory_order_acquire);
    return word == 0 ? nullptr : objectAt(card + (std::bit_width(word) - 1) * kObjectAlignment);
  }

 private:
  static constexpr size_t kFirstCard = port::kHeapRange.start / kCardBytes;

  SideTable<uint64_t> words_;
};

}  // namespace gc
