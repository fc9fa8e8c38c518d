// A space with bump-pointer allocation. A collection empties all of it, except for pinned arrays: its leftovers.
//
// The top of an emptied space lies at the end of the last array that stayed. Allocation goes through the gaps between
// those arrays in address order, and then on from the top:
//
//   | gap | array | gap | array | top ...
#pragma once

#include <span>
#include <vector>

#include "gc/pins.h"
#include "gc/spaces/space.h"

namespace gc {

// Whoever takes a block fills it with objects from its start, and leaves the rest zero.
class BumpSpace final : public Space {
 public:
  BumpSpace(const char* name, AddressRange range, size_t smallPagedBytes, const ObjectBitmap& bitmap)
      : Space(name, range, smallPagedBytes, bitmap) {
    layout_ = Layout::Bump;
  }

  // The space may pass its capacity by `overdraft` bytes.
  [[nodiscard]] Block take(size_t least, size_t preferred, size_t overdraft = 0) {
    if (isFillingGaps_.load(std::memory_order_acquire)) [[unlikely]]
      return takeFromGaps(least, preferred);
    return extend(least, preferred, capacity() + overdraft);
  }
  [[nodiscard]] Block takeBeyondCapacity(size_t bytes) { return extend(bytes, bytes, SIZE_MAX); }
  [[nodiscard]] size_t used() const {
    return subtractOrZero(extent().size(), gapBytes_.load(std::memory_order_relaxed));
  }

  // The remaining functions need the world to be stopped.
  void reset(const Pins& pins, bool poison);
  // The arrays that stayed at the last reset, in address order. They may have been unpinned since.
  [[nodiscard]] std::span<Object* const> leftovers() const { return leftovers_; }
  // The most that `take` can give at once.
  [[nodiscard]] size_t largestRoom() const;
  // The end of the gap that starts at this address, or else the address.
  [[nodiscard]] uintptr_t skipGap(uintptr_t address) const {
    gapsLock_.assertWorldIsStopped();
    return gaps_.empty() ? address : endOfGapAt(address);
  }

  Object* indexObjects() override;

 private:
  [[nodiscard]] Block takeFromGaps(size_t least, size_t preferred);
  [[nodiscard]] size_t roomIn(AddressRange gap) const;
  [[nodiscard]] uintptr_t endOfGapAt(uintptr_t address) const VM_REQUIRES(gapsLock_);

  std::vector<Object*> leftovers_;
  port::SpinLock gapsLock_{port::LockRank::GcGaps};
  // The unused range below each leftover. A gap holds stale bytes, so heap walks skip it.
  std::vector<AddressRange> gaps_ VM_GUARDED_BY(gapsLock_);
  size_t currentGap_ VM_GUARDED_BY(gapsLock_) = 0;
  std::atomic<size_t> gapBytes_ = 0;
  std::atomic<bool> isFillingGaps_ = false;
};

}  // namespace gc
