// Times an operation for the event that ends it.
#pragma once

#include "hooks/hooks.h"
#include "port/time.h"

namespace hooks {

// Reads the clock only if the event has a listener as the operation begins. Otherwise the duration is 0.
template <typename Event>
class EventTimer {
 public:
  [[nodiscard]] int64_t nanos() const { return start_ == 0 ? 0 : port::monotonicNanos() - start_; }

 private:
  int64_t start_ = Hooks::isHooked<Event>() ? port::monotonicNanos() : 0;
};

}  // namespace hooks
