// Interrupts the threads of the process in proportion to the processor time that they use.
#pragma once

#include <cstdint>

#include "port/signals.h"

namespace port {

// The handler runs on a thread that was running, once for each period of user and system time that the process uses,
// and at most once in a tick of the kernel's clock on each processor. Sampling uses SIGPROF.
[[nodiscard]] bool startSampling(int64_t periodMicros, SignalHandler handler);
// A handler may still be running on another thread.
void stopSampling();

}  // namespace port
