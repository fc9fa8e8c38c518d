// Finds the dirty cards of a space.
#pragma once

#include <span>
#include <vector>

#include "gc/spaces/card_summary.h"
#include "gc/spaces/workers.h"

namespace gc {

// A run of cards is given as the range of the heap that they cover. Longer ones are cut, to make even pieces of work.
constexpr size_t kLongestCardRunBytes = 64 * kCardBytes;

// With the world stopped. The runs are in address order, and good until the next call.
class DirtyCards {
 public:
  explicit DirtyCards(Workers& workers) : workers_(workers) {}

  std::span<const AddressRange> list(AddressRange space);
  // Lists the cards and cleans them.
  std::span<const AddressRange> take(AddressRange space);

 private:
  void listStripe(AddressRange stripe, std::vector<AddressRange>& runs) const;

  Workers& workers_;
  CardSummary summary_;
  std::vector<std::vector<AddressRange>> byStripe_;
  std::vector<AddressRange> runs_;
};

// Adds the card to the last run if it can, and otherwise starts a run.
inline void appendCard(std::vector<AddressRange>& runs, uintptr_t card) {
  if (!runs.empty() && runs.back().end == card && runs.back().size() < kLongestCardRunBytes) {
    runs.back().end += kCardBytes;
  } else {
    runs.push_back({card, card + kCardBytes});
  }
}

}  // namespace gc
