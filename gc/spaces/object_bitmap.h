// One bit for each 8 bytes, whatever the alignment of objects; a word of bits covers exactly one card.
//
// The heap's bitmap says where the objects of a TenureSpace start. A marking with the world stopped clears it and uses
// it for mark bits. A concurrent marking uses a second bitmap, and the two swap their contents when it ends. Either way
// dead objects vanish without being touched, and free memory needs no headers.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <span>

#include "gc/card_table.h"
#include "gc/object_model.h"
#include "gc/spaces/side_table.h"

namespace gc {

constexpr size_t kCardBytes = size_t{1} << kCardShift;
static_assert(kCardBytes == 64 * kNarrowAlignment);

class ObjectBitmap {
 public:
  ObjectBitmap() : words_(wordCount(), port::Access::None) {}
  // Whether `ulimit -v` leaves ample room for another bitmap. The constructor ends the process if there is none.
  [[nodiscard]] static bool canReserve() {
    const size_t bytes = port::alignUp(2 * wordCount() * sizeof(uint64_t), port::kPageSize);
    void* room = port::reserve(bytes, port::Access::None, port::MemoryCategory::Collector);
    if (room != nullptr) port::release(room, bytes);
    return room != nullptr;
  }

  // The bits of a range can be used only after this. False if the system has no memory for them.
  [[nodiscard]] bool commit(AddressRange range) const {
    const ObjectBitmap* twin = twin_;
    return words_.commit(range.start / kCardBytes - kFirstCard, range.end / kCardBytes - kFirstCard) &&
           (twin == nullptr || twin->commit(range));
  }
  // From now on `commit` covers the twin too, unless that is null, so that the two can be swapped.
  void setTwin(ObjectBitmap* twin) { twin_ = twin; }
  [[nodiscard]] const ObjectBitmap& twinOrItself() const {
    const ObjectBitmap* twin = twin_;
    return twin != nullptr ? *twin : *this;
  }
  // With the world stopped.
  void swapWithTwin() { words_.swap(twin_.load()->words_); }

  static uint64_t bitOf(uintptr_t address) { return uint64_t{1} << (address / kNarrowAlignment % 64); }
  [[nodiscard]] uint64_t& wordOf(uintptr_t address) const { return words_[address / kCardBytes - kFirstCard]; }

  [[nodiscard]] bool test(uintptr_t address) const {
    return (std::atomic_ref(wordOf(address)).load(std::memory_order_relaxed) & bitOf(address)) != 0;
  }
  void set(uintptr_t address) const { wordOf(address) |= bitOf(address); }
  void reset(uintptr_t address) const { wordOf(address) &= ~bitOf(address); }
  // Sets the bit atomically. True if it was clear, so exactly one of several racing workers wins.
  [[nodiscard]] bool claim(uintptr_t address) const {
    const uint64_t bit = bitOf(address);
    return (std::atomic_ref(wordOf(address)).fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
  }

  // Here and below, a range starts on a card, and is extended to end on one.
  // Pages that are clear already are only read, so that the bits of a huge array take no memory.
  void clear(AddressRange range) const {
    constexpr size_t kWordsPerPage = port::kPageSize / sizeof(uint64_t);
    std::span words(&wordOf(range.start), port::alignUp(range.size(), kCardBytes) / kCardBytes);
    while (!words.empty()) {
      const std::span page = words.first(std::min(words.size(), kWordsPerPage));
      if (std::ranges::any_of(page, [](uint64_t word) { return word != 0; }))
        std::memset(page.data(), 0, page.size_bytes());
      words = words.subspan(page.size());
    }
  }

  [[nodiscard]] bool isClear(AddressRange range) const {
    return std::all_of(&wordOf(range.start), &wordOf(range.end), [](uint64_t word) { return word == 0; });
  }
  // The pages that hold the bits of the range.
  [[nodiscard]] AddressRange pagesOf(AddressRange range) const {
    if (isEmpty(range)) return {};
    return {port::alignDown(addressOf(&wordOf(range.start)), port::kPageSize),
            port::alignUp(addressOf(&wordOf(range.end)), port::kPageSize)};
  }
  // Clears the bits by giving their pages back to the system. Bits up to the end of the last page are cleared too.
  void discard(AddressRange range) const {
    port::discard(&wordOf(range.start), port::alignUp(range.size() / kCardBytes * sizeof(uint64_t), port::kPageSize));
  }

  template <typename Visit>
  void forEachObject(AddressRange range, Visit&& visit) const {
    for (uintptr_t card = range.start; card < range.end; card += kCardBytes)
      forEachIn(std::atomic_ref(wordOf(card)).load(std::memory_order_relaxed), card, visit);
  }

  template <typename Visit>
  static void forEachIn(uint64_t word, uintptr_t card, Visit&& visit) {
    for (; word != 0; word &= word - 1) visit(objectAt(card + std::countr_zero(word) * kNarrowAlignment));
  }

  // The last object that starts in the card, or null.
  [[nodiscard]] Object* lastIn(uintptr_t card) const {
    const uint64_t word = std::atomic_ref(wordOf(card)).load(std::memory_order_acquire);
    return word == 0 ? nullptr : objectAt(card + (std::bit_width(word) - 1) * kNarrowAlignment);
  }

 private:
  static constexpr size_t kFirstCard = port::kWidestHeapRange.start / kCardBytes;

  static size_t wordCount() { return heapRange().size() / kCardBytes; }

  SideTable<uint64_t> words_;
  std::atomic<ObjectBitmap*> twin_ = nullptr;
};

}  // namespace gc
