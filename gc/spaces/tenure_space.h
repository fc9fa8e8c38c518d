// The space of old objects, which is marked and swept. Memory comes from its free list, and then from above its top.
// The object bitmap says where its objects start; to note an object is to record it there.
//
// Memory is handed out in whole cards, and free cards are clean. So no two threads set bits in the same word of the
// bitmap, and a scavenge never promotes into a card that it has yet to scan. Objects are noted only with the world
// stopped, so a thread that works beside the program finds a whole object at every bit.
#pragma once

#include <span>
#include <vector>

#include "gc/spaces/free_list.h"
#include "gc/spaces/space.h"

namespace gc {

class Workers;

class TenureSpace final : public Space {
 public:
  TenureSpace(AddressRange range, const ObjectBitmap& bitmap, unsigned threads, bool hasCards);

  // For mutators: room for one object, within the capacity. The next pause notes it, and dirties its cards.
  [[nodiscard]] Block takeObject(size_t bytes) { return takeObject(bytes, capacity()); }
  [[nodiscard]] Block takeObject(size_t bytes, size_t limit);
  // For mutators: an allocation buffer. Its objects are not noted until indexObjects or a marking finds them.
  [[nodiscard]] Block takeBuffer(size_t least, size_t preferred);
  // For the collector, which notes each object that it puts there. The extent may grow to `limit` bytes.
  [[nodiscard]] Block takeCards(size_t least, size_t preferred, size_t limit, unsigned thread);

  // With the world stopped: notes the objects that takeObject has placed.
  void noteNewObjects();
  // For a policy that finds out for itself which new objects are alive: those that mutators have placed since the last
  // sweep. This undoes what indexObjects has done for them, as it does for the heap checker or a heap walk.
  void unnoteNewObjects();
  // After indexObjects.
  [[nodiscard]] bool isNew(const Object* object) const;
  // Records an object whose header has been written. The release store lets another worker that sees the bit read the
  // header at once.
  void note(uintptr_t address, size_t bytes) const {
    if (bytes > kSpanBytes) [[unlikely]] {
      noteSpan(address, bytes);
    }
    const std::atomic_ref word(bitmap().wordOf(address));
    word.store(word.load(std::memory_order_relaxed) | ObjectBitmap::bitOf(address), std::memory_order_release);
  }
  // The part of `note` that updates spans_, for a caller that sets the bit itself.
  void noteSpan(uintptr_t address, size_t bytes) const override;
  // The only one of these objects that can extend into the card from below, or null. Card scanning starts with it.
  [[nodiscard]] Object* objectBefore(uintptr_t card, const ObjectBitmap& objects) const;

  // With the world stopped, after marking: everything between the marked objects becomes free.
  void sweep(Workers& workers);
  // With the world stopped. Empties the free list, which sweepSome then fills, from the bottom up.
  void beginSweep(size_t liveBytes);
  // Any running thread may call it, but not during a scavenge. False if nothing was left to sweep.
  bool sweepSome();
  // Sweeps until the free list holds this much, but only briefly if the space may instead grow within `limit`.
  void sweepAhead(size_t bytes, size_t limit);
  // With the world stopped. Raises the top to a multiple of `bytes` if it can. The next sweep frees what that adds.
  void padTop(size_t bytes) {
    const size_t padding = port::alignUp(extent().size(), bytes) - extent().size();
    std::ignore = extend(padding, padding, SIZE_MAX);
  }
  // With the world stopped: if the highest part of the extent is free, the top comes down.
  void trimTop() { lowerTop(freeList_.takeChunkBelow(extent().end)); }
  // After compaction: the gaps, which are in address order, and everything from `end` up are free.
  void truncate(uintptr_t end, const std::vector<AddressRange>& gaps);
  // Makes the next scavenge scan every object.
  void dirtyUsedCards() const;

  [[nodiscard]] const FreeList& freeList() const { return freeList_; }
  [[nodiscard]] FreeList& freeList() { return freeList_; }
  // What is yet to be swept counts as free, but for its live objects.
  [[nodiscard]] size_t used() const {
    return subtractOrZero(extent().size(), freeList_.bytes() + unsweptFreeBytes_.load(std::memory_order_relaxed));
  }
  [[nodiscard]] size_t free() const { return subtractOrZero(capacity(), used()); }

  Object* indexObjects() override;

 private:
  static constexpr size_t kSpanBytes = 32 * kKiB;

  struct SweepBounds {
    uintptr_t knownFreeCard;  // no object reaches into it from below
    uintptr_t end;
    size_t longestRunBytes;
  };

  [[nodiscard]] uintptr_t skipEmptyCards(uintptr_t card, uintptr_t limit) const;
  [[nodiscard]] uintptr_t sweepStripe(AddressRange stripe, const SweepBounds& bounds,
                                      std::vector<AddressRange>& chunks) const;
  template <typename HasFound>
  void sweepUntil(HasFound hasFound, size_t bytes, size_t limit);
  [[nodiscard]] Block takeSweeping(size_t least, size_t preferred, size_t limit);
  void noteNew(Object* object) const;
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
  std::vector<Object*> unnotedObjects_ VM_GUARDED_BY(mutatorLock_);
  port::Mutex sweepLock_{port::LockRank::GcSweep};
  AddressRange unswept_ VM_GUARDED_BY(sweepLock_){};
  uintptr_t knownFreeCard_ VM_GUARDED_BY(sweepLock_) = 0;
  std::atomic<size_t> unsweptFreeBytes_ = 0;
};

}  // namespace gc
