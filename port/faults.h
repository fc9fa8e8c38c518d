// Fault injection (-Xfail): makes chosen requests to the operating system fail, to test how their callers recover.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "port/problem.h"

namespace port {

enum class Operation : uint8_t {
  Allocation,  // allocate, allocateZeroed and reallocate
  New,         // `new` and the standard containers
  Mapping,     // of pages or of a file
  Thread,      // starting a thread
  Write        // to anything but standard error, where the failure is to be explained
};

// Requests `first` to `last` fail. Requests are numbered from 1, over all threads, from the time that the plan is set.
struct FaultPlan {
  Operation operation;
  uint64_t first;
  uint64_t last;
};

// From "KIND=N", which fails the Nth, or "KIND=N+", which fails all from there on.
OrProblem<FaultPlan> parseFaultPlan(std::string_view text);
// Replaces any earlier plan for the same operation. The first failure is announced on standard error.
void injectFaults(const FaultPlan& plan);
void stopInjectingFaults();

inline constinit std::atomic<bool> isInjectingFaults = false;
[[gnu::cold]] bool countTowardsFault(Operation operation);

// Counts one request. If the request must fail, sets errno as the system would have and returns true.
[[nodiscard]] inline bool isMadeToFail(Operation operation) {
  return isInjectingFaults.load(std::memory_order_relaxed) && countTowardsFault(operation);
}

}  // namespace port
