// The VM's memory, as the pools that the management beans, the performance counters and jcmd show.
//
// Libraries of metrics find a pool or a collector by its name, among those that they know. The names here are those of
// HotSpot's serial collector, which also has a copying nursery and an old generation that is marked and compacted.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace vm {

enum class Pool : uint8_t { Eden, Survivors, Tenure, Metaspace, CodeCache };
constexpr size_t kPoolCount = static_cast<size_t>(Pool::CodeCache) + 1;

template <typename T>
struct ByPool {
  T& operator[](Pool pool) { return values[static_cast<size_t>(pool)]; }
  const T& operator[](Pool pool) const { return values[static_cast<size_t>(pool)]; }

  std::array<T, kPoolCount> values{};
};

// Always used <= committed <= max, as MemoryUsage demands.
struct PoolUsage {
  static constexpr int64_t kUndefined = -1;

  int64_t used = 0;
  int64_t committed = 0;
  int64_t max = kUndefined;
};
using PoolUsages = ByPool<PoolUsage>;

// Some policies have no nursery, and with -Xint there is no code cache.
[[nodiscard]] bool exists(Pool pool);
[[nodiscard]] std::vector<Pool> existingPools();
[[nodiscard]] const char* nameOf(Pool pool);
[[nodiscard]] constexpr bool isOfHeap(Pool pool) { return pool <= Pool::Tenure; }

// Any thread may call these at any time.
[[nodiscard]] PoolUsages measurePools();
[[nodiscard]] std::string describePool(Pool pool);
// A line for the heap, and one for each pool.
[[nodiscard]] std::string describePools();

}  // namespace vm
