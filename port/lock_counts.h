// How often locks were taken and contended, while `isCountingLocks` is set. Locks that share a rank are counted
// together.
#pragma once

#include <cstdint>
#include <vector>

#include "port/lock_order.h"

namespace port {

struct LockCounts {
  const char* name;
  uint64_t entered;
  uint64_t contended;  // entries that found it held
  uint64_t spins;      // failed attempts before a yield or a sleep
  uint64_t yields;
  uint64_t blocked;  // entries that had to sleep
  uint64_t waitedNanos;
};

// Adds to the counts of that rank. Takes no lock and allocates nothing.
void addLockCounts(LockRank rank, const LockCounts& counts);
// The counts of each rank that has been used, sorted by name.
[[nodiscard]] std::vector<LockCounts> lockCounts();

}  // namespace port
