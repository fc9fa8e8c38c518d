// Finds the dirty cards of a space.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "gc/spaces/card_summary.h"
#include "gc/spaces/workers.h"

namespace gc {

// With the world stopped. A run of cards is given as the range of the heap that they cover, and has at most 64, to make
// even pieces of work. The runs are in address order, and good until the next call.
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

// Appends the runs of the cards whose bits are set, among the 64 cards from the address `first`.
inline void appendCards(std::vector<AddressRange>& runs, uintptr_t first, uint64_t cards) {
  while (cards != 0) {
    const unsigned start = std::countr_zero(cards);
    const unsigned end = start + std::countr_one(cards >> start);
    runs.push_back({first + start * kCardBytes, first + end * kCardBytes});
    cards &= cards + (uint64_t{1} << start);  // the carry clears the lowest run of bits
  }
}

}  // namespace gc
