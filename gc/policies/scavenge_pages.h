// Predicts which fresh pages the next scavenge will fill, and has them touched before its pause.
#pragma once

#include <atomic>

#include "gc/spaces/nursery.h"
#include "gc/spaces/prefaulter.h"
#include "gc/spaces/tenure_space.h"
#include "hooks/gc_events.h"

namespace gc {

class ScavengePages {
 public:
  ScavengePages(Nursery& nursery, TenureSpace& tenure) : nursery_(nursery), tenure_(tenure) {}

  // These two need the world to be stopped. The first comes once the nursery has its new size.
  void expectMoreLike(const hooks::ScavengeEnded& last, size_t lastEdenBytes, size_t usualPromotion,
                      unsigned tenureAge);
  void cancel();
  // After the pause, because mapping memory must wait for any page that is being touched.
  void startTouching(size_t tenureLimit);
  // Before the next pause. A page fault is as slow here as there, but holds up only the threads that allocate.
  void awaitTouched(Client& client, Mutator& mutator, size_t tenureLimit);

 private:
  Nursery& nursery_;
  TenureSpace& tenure_;
  Prefaulter prefaulter_;
  size_t promotedBytes_ = 0;
  size_t survivedBytes_ = 0;
  std::atomic<size_t> listedBytes_ = 0;  // in the free list of tenure, when the pages were chosen
};

}  // namespace gc
