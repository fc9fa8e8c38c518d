// The longest pause that the collector sizes its work for, and how that time is shared out.
#pragma once

#include "gc/settings.h"

namespace gc {

// Each share is well below the whole, because a pause also has costs that no choice of ours changes, and some pauses do
// two things.
class PauseGoal {
 public:
  explicit PauseGoal(const Settings& settings);

  // A scavenge that is expected to take longer than this is too long.
  [[nodiscard]] int64_t tolerableNanos() const { return nanos_ * 7 / 10; }
  // What the nursery is sized for. A longer global collection is concurrent.
  [[nodiscard]] int64_t scavengeNanos() const { return nanos_ / 2; }
  // When an increment of marking or of evacuation stops, counted from the start of its pause.
  [[nodiscard]] int64_t incrementNanos() const { return nanos_ * 3 / 10; }
  // The dirty cards that each of the two has time for. A scavenge only compares their slots with the nursery's bounds.
  [[nodiscard]] size_t cardsPerScavenge() const { return scavengeNanos() / 64; }
  [[nodiscard]] size_t cardsPerIncrement() const { return incrementNanos() / 128; }

 private:
  int64_t nanos_;
};

}  // namespace gc
