// Making the system seem to refuse, for tests of what the callers do then.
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
  Thread,      // a start
  Write        // to anything but standard error, where the failure is to be explained
};

// Counted from 1, and from the time that the plan is set, over all threads.
struct FaultPlan {
  Operation operation;
  uint64_t first;
  uint64_t last;
};

// From "KIND=N", which fails the Nth, or "KIND=N+", which fails all from there on.
OrProblem<FaultPlan> parseFaultPlan(std::string_view text);
// In place of any earlier plan for that operation. The first failure is announced on standard error.
void injectFaults(const FaultPlan& plan);
void stopInjectingFaults();

inline constinit std::atomic<bool> isInjectingFaults = false;
[[gnu::cold]] bool countTowardsFault(Operation operation);

// If it is true, errno is what the system would have set.
[[nodiscard]] inline bool isMadeToFail(Operation operation) {
  return isInjectingFaults.load(std::memory_order_relaxed) && countTowardsFault(operation);
}

}  // namespace port
