#include "vm/jdk/management/pools.h"

#include <fmt/format.h>

#include <algorithm>

#include "gc/heap.h"
#include "vm/code/code_cache.h"
#include "vm/model/vm.h"
#include "vm/support/arena.h"

namespace vm {
namespace {

// The figures are read while other threads change them, and so may disagree a little.
PoolUsage usageOf(size_t used, size_t committed) {
  return {static_cast<int64_t>(used), static_cast<int64_t>(std::max(used, committed))};
}

PoolUsage usageOf(size_t used, size_t committed, size_t max) {
  PoolUsage usage = usageOf(used, committed);
  usage.max = std::max(usage.committed, static_cast<int64_t>(max));
  return usage;
}

std::string lineOf(std::string_view name, PoolUsage usage) {
  return fmt::format("{:<16} total {}K, used {}K{}\n", name, usage.committed >> 10, usage.used >> 10,
                     usage.max == PoolUsage::kUndefined ? "" : fmt::format(", limit {}K", usage.max >> 10));
}

}  // namespace

bool exists(Pool pool) {
  if (pool == Pool::CodeCache) return theVm.compiler != nullptr;
  return pool >= Pool::Tenure || theVm.heap->settings().maxNurseryBytes != 0;
}

std::vector<Pool> existingPools() {
  std::vector<Pool> pools;
  for (size_t i = 0; i < kPoolCount; ++i) {
    if (exists(static_cast<Pool>(i))) pools.push_back(static_cast<Pool>(i));
  }
  return pools;
}

const char* nameOf(Pool pool) {
  constexpr ByPool<const char*> kNames{{"Eden Space", "Survivor Space", "Tenured Gen", "Metaspace", "CodeCache"}};
  return kNames[pool];
}

// Tenure may grow until it is the whole heap, at the nursery's expense. So only tenure has a limit, and the limits of
// the pools add up to that of the heap.
PoolUsages measurePools() {
  const gc::Statistics heap = theVm.heap->statistics();
  const size_t survivorsUsed = std::min(heap.survivorsUsed, heap.nursery.used);
  const size_t survivorSpaces = std::min(2 * heap.survivorCapacity, heap.nursery.committed);
  const MetadataBudget metadata = metadataBudget();
  return {{usageOf(heap.nursery.used - survivorsUsed, heap.nursery.committed - survivorSpaces),
           usageOf(survivorsUsed, survivorSpaces), usageOf(heap.tenure.used, heap.tenure.committed, heap.tenure.max),
           usageOf(metadata.used, metadata.used, metadata.limit),
           usageOf(code_cache::usedBytes(), code_cache::touchedBytes(), code_cache::limitBytes())}};
}

std::string describePool(Pool pool) { return lineOf(nameOf(pool), measurePools()[pool]); }

std::string describePools() {
  const gc::Usage heap = theVm.heap->statistics().heap;
  std::string text = lineOf(theVm.heap->settings().policy + " heap", usageOf(heap.used, heap.committed, heap.max));
  const PoolUsages usages = measurePools();
  for (const Pool pool : existingPools())
    text += lineOf(fmt::format("{}{}", isOfHeap(pool) ? " " : "", nameOf(pool)), usages[pool]);
  return text;
}

}  // namespace vm
