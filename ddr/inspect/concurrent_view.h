// Reads the state of a concurrent collection.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ddr/inspect/heap_view.h"

namespace ddr {

class ConcurrentView {
 public:
  // A region of tenure that has been chosen for evacuation.
  struct Region {
    uint64_t start;
    uint64_t end;
    uint64_t liveBytes;
    std::string state;
  };

  ConcurrentView(const Target& target, const HeapView& heap);

  // "None" if the policy has no concurrent collections.
  [[nodiscard]] const std::string& phase() const { return phase_; }
  // Empty unless a marking is under way and the object is in the space that is being marked.
  [[nodiscard]] std::optional<bool> isMarked(uint64_t object) const;
  // Where the sweep has got to, and where it will end. Only in the phase Sweeping.
  [[nodiscard]] std::pair<uint64_t, uint64_t> unswept() const;
  // In the order of their evacuation.
  [[nodiscard]] std::vector<Region> regions() const;

 private:
  [[nodiscard]] Value tools() const;

  const Target& target_;
  const HeapView& heap_;
  std::optional<Value> cycle_;
  std::string phase_ = "None";
  // These stay 0 unless a marking is under way.
  uint64_t markedStart_ = 0;
  uint64_t markedEnd_ = 0;
  uint64_t marks_ = 0;
};

}  // namespace ddr
