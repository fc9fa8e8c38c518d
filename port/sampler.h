// Interrupts the threads of the process in proportion to the processor time that they use.
#pragma once

#include <cstdint>

#include "port/signals.h"

namespace port {

// Each kind of time has its own timer and signal, SIGPROF or SIGVTALRM, so two samplers can run at once.
enum class SampledTime : uint8_t { UserAndSystem, User };

// The handler runs on a thread that was running, once for each period of that time that the process uses, and at most
// once in a tick of the kernel's clock on each processor.
[[nodiscard]] bool startSampling(int64_t periodMicros, SignalHandler handler,
                                 SampledTime time = SampledTime::UserAndSystem);
// A handler may still be running on another thread.
void stopSampling(SampledTime time = SampledTime::UserAndSystem);

}  // namespace port
