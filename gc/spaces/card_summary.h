// A second level for the card table, which lets a scavenge skip the unmodified parts of a large old space without
// reading their cards, at no cost to the barrier. Pages of the card table that stay clean are given back to the system.
// The kernel's page map then tells which of them a card mark has touched again.
#pragma once

#include <vector>

#include "gc/spaces/object_bitmap.h"

namespace gc {

class CardSummary {
 public:
  static constexpr size_t kRegionBytes = port::kPageSize * kCardBytes;  // of heap, for one page of cards

  // At the start of each scavenge. `space` starts on a region.
  void refresh(AddressRange space);

  [[nodiscard]] bool mayHaveDirtyCards(uintptr_t address) const {
    return touched_.empty() || touched_[(address - start_) / kRegionBytes];
  }

 private:
  void discardCleanPages();

  uintptr_t start_ = 0;
  std::vector<bool> touched_;  // by region; empty while the space is small
  uint64_t refreshes_ = 0;
};

}  // namespace gc
