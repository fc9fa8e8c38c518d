// Says whether the cycles of a pause belong to a concurrent collection, so that every listener counts them alike.
#pragma once

#include "hooks/gc_events.h"

namespace vm::logging {

// A listener gives it these three events.
class ConcurrentStep {
 public:
  void note(const hooks::PauseStarted& event) { isUnderWay_ = event.cause == hooks::PauseCause::Concurrent; }
  // The full collection that follows is one of its own, even in a pause of a concurrent collection.
  void note(const hooks::ScavengeEscalated& /*event*/) { isUnderWay_ = false; }
  void note(const hooks::PauseEnded& /*event*/) { isUnderWay_ = false; }

  [[nodiscard]] bool isUnderWay() const { return isUnderWay_; }

 private:
  bool isUnderWay_ = false;
};

}  // namespace vm::logging
