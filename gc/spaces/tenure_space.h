// The space of old objects, which is marked and swept. Memory comes from its free list, and then from above its top.
// The object bitmap says where its objects start; to note an object is to record it there.
//
// Memory is handed out in whole cards, and free cards are clean. So no two threads set bits in the same word of the
// bitmap, and a scavenge never promotes into a card that it has yet to scan.
#pragma once

#include <vector>

#include "gc/spaces/free_list.h"
#include "gc/spaces/space.h"

namespace gc {

class Workers;

class TenureSpace final : public Space {
 public:
  TenureSpace(AddressRange range, const ObjectBitmap& bitmap, unsigned threads, bool hasCards);

  // For mutators: room for one object, within the capacity. The object is already noted, and its cards are dirty.
  [[nodiscard]] Block takeObject(size_t bytes) { return takeObject(bytes, capacity()); }
  [[nodiscard]] Block takeObject(size_t bytes, size_t limit);
  // For mutators: an allocation buffer. Its objects are not noted until indexObjects or a marking finds them.
  [[nodiscard]] Block takeBuffer(size_t least, size_t preferred);
  // For the collector, which notes each object that it puts there. The extent may grow to `limit` bytes.
  [[nodiscard]] Block takeCards(size_t least, size_t preferred, size_t limit, unsigned thread);

  // Records an object, whose header must be written already if a scavenge is running: the release store lets another
  // worker that sees the bit read the header at once.
  void note(uintptr_t address, size_t bytes) const {
    if (bytes > kSpanBytes) [[unlikely]] {
      noteSpan(address, bytes);
    }
    const std::atomic_ref word(bitmap().wordOf(address));
    word.store(word.load(std::memory_order_relaxed) | ObjectBitmap::bitOf(address), std::memory_order_release);
  }
  // The part of `note` that updates spans_, for a caller that sets the bit itself.
  void noteSpan(uintptr_t address, size_t bytes) const;
  // The only object that can extend into this card from below, or null. Card scanning starts with that object.
  [[nodiscard]] Object* objectBefore(uintptr_t card) const;

  // After marking: everything between the marked objects becomes free.
  void sweep(Workers& workers);
  // After compaction: the gaps, which are in address order, and everything from `end` up are free.
  void truncate(uintptr_t end, std::vector<AddressRange> gaps);
  // Makes the next scavenge scan every object.
  void dirtyUsedCards() const;

  [[nodiscard]] const FreeList& freeList() const { return freeList_; }
  [[nodiscard]] size_t used() const { return subtractOrZero(extent().size(), freeList_.bytes()); }
  [[nodiscard]] size_t free() const { return subtractOrZero(capacity(), used()); }

  Object* indexObjects() override;

 private:
  static constexpr size_t kSpanBytes = 32 * kKiB;

  void sweepStripe(AddressRange stripe, std::vector<AddressRange>& chunks) const;
  void cleanCards(AddressRange range) const;
  void forgetAllocation();

  FreeList freeList_;
  // A crossing map, which bounds objectBefore's backward search of the bitmap. For each multiple of kSpanBytes it holds
  // the last large object to have covered that address. An entry may be stale, so it is checked against the bitmap.
  SideTable<CompressedRef> spans_;
  bool hasCards_;
  port::Mutex mutatorLock_{port::LockRank::GcTenure};
  Block smallObjects_ VM_GUARDED_BY(mutatorLock_){};
  std::vector<AddressRange> unindexedBuffers_ VM_GUARDED_BY(mutatorLock_);
};

}  // namespace gc
