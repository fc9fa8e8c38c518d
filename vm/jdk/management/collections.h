// What the management beans remember of past collections. Listeners record each one while the world is stopped, so a
// running thread sees consistent values between two safepoints, with no lock.
#pragma once

#include <cstdint>

#include "vm/jdk/management/pools.h"

namespace vm {

// A policy with no nursery has only the second, which is then credited with its minor cycles too.
enum class Collector : uint8_t { Scavenge, Global };

[[nodiscard]] const char* nameOf(Collector collector);
[[nodiscard]] constexpr bool collects(Collector collector, Pool pool) {
  return collector == Collector::Global ? isOfHeap(pool) : pool < Pool::Tenure;
}

struct Collection {
  Collector collector = Collector::Scavenge;
  bool isMinor = false;
  const char* cause = "";
  int64_t number = 0;  // among those of its collector, from 1
  int64_t startMillis = 0;
  int64_t endMillis = 0;
  int32_t threads = 0;
  PoolUsages before;
  PoolUsages after;
};

// `onEnd` is called at the end of each collection, while the world is stopped.
void recordCollections(void (*onEnd)(const Collection&));

// Its number is 0 if there has been none.
[[nodiscard]] const Collection& lastCollection(Collector collector);
[[nodiscard]] PoolUsage usageAfterCollection(Pool pool);

// Measures the pools, and raises their peaks to what it finds.
PoolUsages measureWithPeaks();
[[nodiscard]] PoolUsage peakUsage(Pool pool);
void resetPeakUsage(Pool pool);

}  // namespace vm
