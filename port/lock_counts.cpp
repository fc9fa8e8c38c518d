#include "port/lock_counts.h"

#include <map>
#include <string_view>

#include "port/check.h"
#include "port/sync.h"

namespace port {
namespace {

constexpr size_t kMostNames = 509;
constexpr uint64_t LockCounts::*kCounters[] = {&LockCounts::entered, &LockCounts::contended, &LockCounts::spins,
                                               &LockCounts::yields,  &LockCounts::blocked,   &LockCounts::waitedNanos};

// A hash table by the address of the name.
constinit LockCounts countsByName[kMostNames]{};

LockCounts& entryFor(const char* name) {
  for (size_t probe = 0; probe < kMostNames; ++probe) {
    LockCounts& entry = countsByName[(reinterpret_cast<uintptr_t>(name) + probe) % kMostNames];
    const char* found = __atomic_load_n(&entry.name, __ATOMIC_RELAXED);
    if (found == nullptr &&
        __atomic_compare_exchange_n(&entry.name, &found, name, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return entry;
    if (found == name) return entry;
  }
  fatal("locks have more than {} names", kMostNames);
}

}  // namespace

void countLockEntry(const char* name) { addLockCounts({.name = name, .entered = 1}); }

void addLockCounts(const LockCounts& counts) {
  LockCounts& entry = entryFor(counts.name);
  for (auto counter : kCounters) {
    if (counts.*counter != 0) __atomic_fetch_add(&(entry.*counter), counts.*counter, __ATOMIC_RELAXED);
  }
}

std::vector<LockCounts> lockCounts() {
  std::map<std::string_view, LockCounts> merged;
  for (const LockCounts& entry : countsByName) {
    const char* name = __atomic_load_n(&entry.name, __ATOMIC_RELAXED);
    if (name == nullptr) continue;
    LockCounts& sum = merged.try_emplace(name, LockCounts{name}).first->second;
    for (auto counter : kCounters) sum.*counter += __atomic_load_n(&(entry.*counter), __ATOMIC_RELAXED);
  }
  std::vector<LockCounts> all;
  all.reserve(merged.size());
  for (const auto& [name, counts] : merged) all.push_back(counts);
  return all;
}

}  // namespace port
