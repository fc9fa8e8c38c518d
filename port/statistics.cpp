#include "port/statistics.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "port/lock_counts.h"
#include "port/memory.h"
#include "port/system.h"
#include "port/virtual_memory.h"

namespace port {

std::string describeMemoryUse() {
  constexpr std::string_view kLine = "{:<14} {:>12} {:>8} {:>12} {:>12} {:>9}\n";
  constexpr int64_t kKibibyte = 1024;
  std::string text =
      fmt::format(kLine, "Native memory", "heap bytes", "blocks", "mapped KiB", "resident KiB", "mappings");
  MemoryUse allHeap{};
  MemoryUse allMapped{};
  uint64_t allResident = 0;
  for (size_t i = 0; i < kMemoryCategoryCount; ++i) {
    const auto category = static_cast<MemoryCategory>(i);
    const MemoryUse heap = memoryUse(category);
    const MemoryUse mapped = mappedUse(category);
    const uint64_t resident = residentBytes(category);
    text += fmt::format(kLine, nameOf(category), heap.bytes, heap.blocks, mapped.bytes / kKibibyte,
                        resident / kKibibyte, mapped.blocks);
    allHeap = {allHeap.bytes + heap.bytes, allHeap.blocks + heap.blocks};
    allMapped = {allMapped.bytes + mapped.bytes, allMapped.blocks + mapped.blocks};
    allResident += resident;
  }
  const ProcessSize process = processSize();
  return text +
         fmt::format(kLine, "total", allHeap.bytes, allHeap.blocks, allMapped.bytes / kKibibyte,
                     allResident / kKibibyte, allMapped.blocks) +
         fmt::format("{:<36} {:>12} {:>12}\n", "the process, with its libraries", process.virtualBytes / kKibibyte,
                     process.physicalBytes / kKibibyte);
}

std::string describeLockUse() {
  constexpr std::string_view kLine = "{:<26} {:>12} {:>10} {:>10} {:>8} {:>8} {:>10}\n";
  std::vector<LockCounts> locks = lockCounts();
  std::stable_sort(locks.begin(), locks.end(), [](const LockCounts& a, const LockCounts& b) {
    return std::tie(a.contended, a.entered) > std::tie(b.contended, b.entered);
  });
  std::string text = fmt::format(kLine, "Lock", "entered", "contended", "spins", "yields", "blocked", "waited us");
  for (const LockCounts& lock : locks) {
    text += fmt::format(kLine, lock.name, lock.entered, lock.contended, lock.spins, lock.yields, lock.blocked,
                        lock.waitedNanos / 1000);
  }
  return text;
}

}  // namespace port
