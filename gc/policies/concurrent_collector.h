// The concurrent driver. It decides when an old generation is collected beside the program, starts the thread that does
// so, and holds back allocating threads when that falls behind. A policy tells it of each allocation and collection.
#pragma once

#include "gc/policies/card_cleaner.h"
#include "gc/policies/concurrent_cycle.h"
#include "gc/policies/idle_watch.h"

namespace gc {

class ConcurrentCollector {
 public:
  ConcurrentCollector(Policy& policy, OldGeneration& old, YoungGeneration& young);

  // If true, tenure may grow past its capacity up to its ceiling, and only then must the world stop. False while a full
  // stop would be within the pause goal, and when the heap is so full that only compaction can help.
  [[nodiscard]] bool isInCharge() const;

  // For a mutator that is about to take this much memory. It may wait, as at a safepoint.
  void beforeTaking(Mutator& mutator, size_t bytes, bool isForTenure);
  // For a mutator that has found no room in tenure. Waits for a collection, if that may spare the others a full stop.
  void awaitRoom(Mutator& mutator, size_t bytes);
  // For a mutator, after a pause.
  void startThreadIfNeeded();
  // These four are for the functions of Policy that have such names.
  bool collect(Mutator& mutator, CollectionReason reason);
  void prepareScavenge(const Policy::Turn& turn);
  bool throttle(Mutator& mutator);
  void afterDetaching(Mutator& mutator) { writers_.noteDetached(mutator); }
  [[nodiscard]] const CardCleaner& cleaner() const { return cleaner_; }

  // These three need the world to be stopped.
  void afterScavenge(const ScavengeResult& result);
  void beforeFullStop(const char* reason);
  void afterFullStop(hooks::ObjectVolume live) { pacer_.noteLive(live); }

 private:
  [[nodiscard]] bool isActive() const { return wanted_ != nullptr || cycle_.phase() != ConcurrentCycle::Phase::Idle; }
  [[nodiscard]] bool isMarkingOrAboutTo() const;
  [[nodiscard]] bool isNearCeiling(size_t moreBytes) const;
  [[nodiscard]] bool isBehind(size_t moreBytes) const;
  [[nodiscard]] size_t headroomBytes() const;
  void requestIfDue(size_t moreBytes);
  bool collect(Mutator& mutator, const ConcurrentCycle::Request& wish);
  void layOutRunway();
  void request(const ConcurrentCycle::Request& request);
  ConcurrentCycle::Request takeRequest();
  [[nodiscard]] IdleWatch::Reading readingForIdleness() const { return {policy_.statistics(), pacer_.enteredBytes()}; }
  void serve();
  void sleepUntilIdle();

  Policy& policy_;
  OldGeneration& old_;
  YoungGeneration& young_;
  PauseGoal goal_;
  Pacer pacer_;
  CardWriters writers_;
  CardCleaner cleaner_;
  std::atomic<bool> isEnabled_;
  std::atomic<const ConcurrentCycle::Request*> wanted_ = nullptr;  // a collection that has yet to kick off
  std::atomic<uint64_t> kickoffs_ = 0;                             // a full stop counts as one too
  IdleWatch idleWatch_;
  ConcurrentCycle cycle_;
  BackgroundThread thread_;  // last, so that it ends before anything that it uses
};

}  // namespace gc
