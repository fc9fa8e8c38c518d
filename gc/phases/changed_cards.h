// The cards that have changed since a phase that runs beside the program last looked at them. A scavenge cleans the
// card table, so it passes the dirty cards on to here. With a bit for each card, a card that changes often is listed
// once. The usual name is a mod-union table.
#pragma once

#include <span>
#include <vector>

#include "gc/spaces/object_bitmap.h"

namespace gc {

// One thread at a time may use it.
class ChangedCards {
 public:
  void add(std::span<const AddressRange> runs);
  // Removes some cards and returns them as runs, which are good until the next call. Empty at the end of a pass over
  // the heap, after which the next call starts another pass.
  std::span<const AddressRange> takeSome();
  void clear() { *this = {}; }

  [[nodiscard]] size_t count() const { return count_; }

 private:
  std::vector<uint64_t> words_;
  size_t count_ = 0;
  size_t nextWord_ = 0;
  std::vector<AddressRange> taken_;
};

}  // namespace gc
