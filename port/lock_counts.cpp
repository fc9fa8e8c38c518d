#include "port/lock_counts.h"

#include <algorithm>
#include <string_view>

#include "port/sync.h"

namespace port {
namespace {

constexpr uint64_t LockCounts::*kCounters[] = {&LockCounts::entered, &LockCounts::contended, &LockCounts::spins,
                                               &LockCounts::yields,  &LockCounts::blocked,   &LockCounts::waitedNanos};

constinit LockCounts countsByRank[static_cast<size_t>(LockRank::Count)]{};

}  // namespace

void countLockEntry(LockRank rank) { addLockCounts(rank, {.entered = 1}); }

void addLockCounts(LockRank rank, const LockCounts& counts) {
  LockCounts& entry = countsByRank[static_cast<size_t>(rank)];
  for (auto counter : kCounters) {
    if (counts.*counter != 0) __atomic_fetch_add(&(entry.*counter), counts.*counter, __ATOMIC_RELAXED);
  }
}

std::vector<LockCounts> lockCounts() {
  std::vector<LockCounts> all;
  for (size_t rank = 0; rank < std::size(countsByRank); ++rank) {
    LockCounts counts{nameOf(static_cast<LockRank>(rank))};
    for (auto counter : kCounters) counts.*counter = __atomic_load_n(&(countsByRank[rank].*counter), __ATOMIC_RELAXED);
    if (counts.entered != 0 || counts.contended != 0) all.push_back(counts);
  }
  std::ranges::sort(all, {}, [](const LockCounts& counts) { return std::string_view(counts.name); });
  return all;
}

}  // namespace port
