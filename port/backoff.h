// Backoff for a loop that waits on another thread: it spins at first, then yields the processor, and last, if the
// caller allows it, sleeps.
#pragma once

#include "port/sync.h"
#include "port/thread.h"

namespace port {

class Backoff {
 public:
  void pause(bool maySleep = false) {
    ++rounds_;
    if (rounds_ < kSpins) {
      spinPause();
    } else if (rounds_ < kSpins + kYields || !maySleep) {
      yieldProcessor();
    } else {
      sleepNanos(kNapNanos);
    }
  }

 private:
  static constexpr unsigned kSpins = 200;
  static constexpr unsigned kYields = 200;
  static constexpr int64_t kNapNanos = 50'000;

  unsigned rounds_ = 0;
};

}  // namespace port
