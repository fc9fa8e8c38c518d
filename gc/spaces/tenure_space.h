// A space that is swept: memory comes from its free list, and then from above its top. The bitmap says where its
// objects are.
//
// Memory is handed out in whole cards, and free cards are clean. So no two threads set bits in one word, and a
// scavenge never promotes into a card that it has yet to scan.
#pragma once

#include <vector>

#include "gc/spaces/free_list.h"
#include "gc/spaces/space.h"

namespace gc {

class Workers;

class TenureSpace final : public Space {
 public:
  TenureSpace(AddressRange range, const ObjectBitmap& bitmap, unsigned threads, bool hasCards);

  // For mutators, within the capacity. One object, already noted, and with its cards dirty.
  [[nodiscard]] Block takeObject(size_t bytes) { return takeObject(bytes, capacity()); }
  [[nodiscard]] Block takeObject(size_t bytes, size_t limit);
  // For mutators: a buffer, whose objects are found when someone asks for them.
  [[nodiscard]] Block takeBuffer(size_t least, size_t preferred);
  // For the collector, which notes each object that it puts there. The extent may grow to `limit` bytes.
  [[nodiscard]] Block takeCards(size_t least, size_t preferred, size_t limit, unsigned thread);

  // Records an object. A scavenge may read the header of a noted object at once.
  void note(uintptr_t address, size_t bytes) const {
    if (bytes > kSpanBytes) [[unlikely]] {
      noteSpan(address, bytes);
    }
    const std::atomic_ref word(bitmap().wordOf(address));
    word.store(word.load(std::memory_order_relaxed) | ObjectBitmap::bitOf(address), std::memory_order_release);
  }
  // Half of `note`, for a caller that sets the bit itself.
  void noteSpan(uintptr_t address, size_t bytes) const;
  // The only object that can reach into this card from below, or null.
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
  // For each multiple of kSpanBytes, the last large object to have covered it, which may have gone since.
  SideTable<CompressedRef> spans_;
  bool hasCards_;
  port::Mutex mutatorLock_{port::LockRank::GcTenure};
  Block smallObjects_ VM_GUARDED_BY(mutatorLock_){};
  std::vector<AddressRange> unindexedBuffers_ VM_GUARDED_BY(mutatorLock_);
};

}  // namespace gc
