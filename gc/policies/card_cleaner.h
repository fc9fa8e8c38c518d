// Spares a scavenge the dirty cards that refer to no young object, when there are too many for its pause. The usual
// name is concurrent refinement.
//
// A short pause cleans every card. Then the thread that wants the scavenge reads those cards beside the program, and
// dirties again each one that refers to a young object. A store that it misses comes after the pause, and so dirties
// the card itself. The thread keeps the turn throughout, so no other pause can see a card that is wrongly clean.
#pragma once

#include <functional>

#include "gc/phases/card_scanner.h"
#include "gc/phases/dirty_cards.h"
#include "gc/policies/card_writers.h"
#include "gc/policies/pause_goal.h"

namespace gc {

class CardCleaner {
 public:
  // With the world stopped, `passOn` is given the cards that have been cleaned.
  using PassOn = std::function<void(std::span<const AddressRange>)>;
  CardCleaner(Policy& policy, TenureSpace& tenure, CardWriters& writers, PassOn passOn);

  // Just before the pause of a scavenge.
  void cleanIfTooMany(const Policy::Turn& turn);
  // Any thread may ask these two.
  [[nodiscard]] bool isCleaning() const { return isCleaning_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool hasCleanedLastTime() const { return hasCleanedLastTime_.load(std::memory_order_relaxed); }

 private:
  [[nodiscard]] bool areTooMany() const;
  // False if most of the cards had to stay dirty.
  bool dirtyThoseWithYoungTargets();

  Policy& policy_;
  TenureSpace& tenure_;
  CardWriters& writers_;
  PassOn passOn_;
  size_t mostCards_;
  DirtyCards dirtyCards_;
  CardScanner scanner_;
  unsigned cleaningsToSkip_ = 0;
  std::atomic<bool> isCleaning_ = false;
  std::atomic<bool> hasCleanedLastTime_ = false;
};

}  // namespace gc
