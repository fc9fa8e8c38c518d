// A space that hands out memory in order, and is emptied whole.
#pragma once

#include "gc/spaces/space.h"

namespace gc {

// Whoever takes a block fills it with objects from its start, and leaves the rest zero.
class BumpSpace final : public Space {
 public:
  using Space::Space;

  [[nodiscard]] Block take(size_t least, size_t preferred) { return extend(least, preferred, capacity()); }
  [[nodiscard]] size_t used() const { return extent().size(); }

  // With `poison`, what was there is overwritten, so that a stale reference fails at once.
  void reset(bool poison) {
    constexpr int kPoison = 0xdb;
    if (poison) std::memset(memoryAt(reserved().start), kPoison, used());
    lowerTop(reserved().start);
  }

  Object* indexObjects() override {
    bitmap().clear(extent());
    return indexRun(extent());
  }
};

}  // namespace gc
