#include "gc/spaces/bump_space.h"

namespace gc {

void BumpSpace::reset(const Pins& pins, bool poison) {
  gapsLock_.assertWorldIsStopped();
  constexpr int kPoison = 0xdb;
  const auto vacate = [&](AddressRange range) {
    if (poison) std::memset(memoryAt(range.start), kPoison, range.size());
  };
  const std::span<Object* const> staying = pins.within(extent());
  leftovers_.assign(staying.begin(), staying.end());
  gaps_.clear();
  size_t gapBytes = 0;
  uintptr_t top = reserved().start;
  for (const Object* array : leftovers_) {
    vacate(gaps_.emplace_back(AddressRange{top, addressOf(array)}));
    gapBytes += gaps_.back().size();
    top = addressOf(array) + heapSize(array);
  }
  vacate({top, extent().end});
  lowerTop(top);
  currentGap_ = 0;
  gapBytes_.store(gapBytes, std::memory_order_relaxed);
  isFillingGaps_.store(gapBytes != 0, std::memory_order_relaxed);
}

// The capacity may have been lowered to below a leftover.
size_t BumpSpace::roomIn(AddressRange gap) const {
  return subtractOrZero(std::min(gap.end, reserved().start + capacity()), gap.start);
}

// A request that fails changes nothing. A request that succeeds abandons the smaller gaps that it skipped.
Block BumpSpace::takeFromGaps(size_t least, size_t preferred) {
  const port::LockGuard guard(gapsLock_);
  for (size_t i = currentGap_; i < gaps_.size(); ++i) {
    AddressRange& gap = gaps_[i];
    if (roomIn(gap) < least) continue;
    const size_t bytes = std::min(roomIn(gap), preferred);
    gap.start += bytes;
    gapBytes_.fetch_sub(bytes, std::memory_order_relaxed);
    currentGap_ = i;
    return {{gap.start - bytes, gap.start}, false};
  }
  const Block block = extend(least, preferred, capacity());
  if (block) {
    currentGap_ = gaps_.size();
    isFillingGaps_.store(false, std::memory_order_release);
  }
  return block;
}

size_t BumpSpace::largestRoom() const {
  gapsLock_.assertWorldIsStopped();
  size_t largest = subtractOrZero(capacity(), extent().size());
  for (size_t i = currentGap_; i < gaps_.size(); ++i) largest = std::max(largest, roomIn(gaps_[i]));
  return largest;
}

uintptr_t BumpSpace::endOfGapAt(uintptr_t address) const {
  const auto gap = std::ranges::lower_bound(gaps_, address, {}, &AddressRange::start);
  return gap != gaps_.end() && gap->start == address ? gap->end : address;
}

Object* BumpSpace::indexObjects() {
  gapsLock_.assertWorldIsStopped();
  bitmap().clear(extent());
  uintptr_t start = reserved().start;
  for (const AddressRange& gap : gaps_) {
    if (Object* broken = indexRun({start, gap.start})) return broken;
    start = gap.end;
  }
  return indexRun({start, extent().end});
}

}  // namespace gc
