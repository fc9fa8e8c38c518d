// Tenure as a row of regions of equal size, with the live bytes that a marking has found in each. An object belongs to
// the region in which it starts.
#pragma once

#include <atomic>
#include <vector>

#include "gc/object_model.h"

namespace gc {

class Regions {
 public:
  static constexpr size_t kRegionBytes = 256 * kKiB;

  // Covers the whole regions of this extent, with no live bytes.
  void reset(AddressRange extent) {
    start_ = extent.start;
    liveBytes_.assign(extent.size() / kRegionBytes, 0);
  }

  [[nodiscard]] size_t count() const { return liveBytes_.size(); }
  // At least count() for an address that no region holds, as for null.
  [[nodiscard]] size_t indexOf(uintptr_t address) const { return (address - start_) / kRegionBytes; }
  [[nodiscard]] AddressRange operator[](size_t index) const {
    return {start_ + index * kRegionBytes, start_ + (index + 1) * kRegionBytes};
  }

  // Workers that race here may lose a count. That can only make a region a worse choice to evacuate than it seemed, and
  // costs less than an atomic addition for each object.
  void addLive(uintptr_t address, size_t bytes) {
    const size_t index = indexOf(address);
    if (index >= count()) return;
    const std::atomic_ref live(liveBytes_[index]);
    live.store(live.load(std::memory_order_relaxed) + bytes, std::memory_order_relaxed);
  }
  [[nodiscard]] size_t liveBytes(size_t index) const { return liveBytes_[index]; }

 private:
  uintptr_t start_ = 0;
  std::vector<size_t> liveBytes_;
};

}  // namespace gc
