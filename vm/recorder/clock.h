// The recorder's clock. A tick is a nanosecond since the VM started.
#pragma once

#include <cstdint>

#include "port/time.h"
#include "vm/runtime/process.h"

namespace vm::recorder {

inline int64_t ticksNow() { return process.uptimeNanos(); }

// One instant on both clocks, which lets a reader turn ticks into dates.
struct Moment {
  static Moment now() { return {ticksNow(), port::wallClockNanos()}; }

  int64_t ticks;
  int64_t epochNanos;
};

}  // namespace vm::recorder
