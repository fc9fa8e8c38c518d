#include "port/mapping_ledger.h"

#include <algorithm>
#include <map>
#include <vector>

#include "port/address_map.h"
#include "port/inspectable.h"
#include "port/page_map.h"
#include "port/sync.h"
#include "port/virtual_memory.h"

namespace port {
namespace {

struct MappedRange : AddressRange {
  MemoryCategory category;
};

constinit Mutex rangesLock{LockRank::Mappings};
constinit MemoryUse mappedByCategory[kMemoryCategoryCount] VM_GUARDED_BY(rangesLock){};
VM_INSPECTABLE(mappedByCategory);

// The mapped ranges, keyed by end address. Never destroyed, since threads may outlive `main`.
std::map<uintptr_t, MappedRange>& ranges() VM_REQUIRES(rangesLock) {
  static auto* const kRanges = new std::map<uintptr_t, MappedRange>;
  return *kRanges;
}

void count(const MappedRange& range, int64_t sign) VM_REQUIRES(rangesLock) {
  MemoryUse& use = mappedByCategory[static_cast<size_t>(range.category)];
  use = {use.bytes + sign * static_cast<int64_t>(range.size()), use.blocks + sign};
}

void add(const MappedRange& range) VM_REQUIRES(rangesLock) {
  if (range.start >= range.end) return;
  const MemoryScope scope(range.category);
  ranges().emplace(range.end, range);
  count(range, 1);
}

AddressRange pagesOf(const void* start, size_t bytes) {
  return {reinterpret_cast<uintptr_t>(start), reinterpret_cast<uintptr_t>(start) + alignUp(bytes, kPageSize)};
}

}  // namespace

void noteMapped(const void* start, size_t bytes, MemoryCategory category) {
  const LockGuard guard(rangesLock);
  add({pagesOf(start, bytes), category});
}

void noteUnmapped(const void* start, size_t bytes) {
  if (bytes == 0) return;
  const AddressRange gone = pagesOf(start, bytes);
  const LockGuard guard(rangesLock);
  for (auto next = ranges().upper_bound(gone.start); next != ranges().end() && next->second.start < gone.end;) {
    const MappedRange range = next->second;
    next = ranges().erase(next);
    count(range, -1);
    // Put back the parts below and above the unmapped range, if there are any.
    add({{range.start, gone.start}, range.category});
    add({{gone.end, range.end}, range.category});
  }
}

MemoryUse mappedUse(MemoryCategory category) {
  const LockGuard guard(rangesLock);
  return mappedByCategory[static_cast<size_t>(category)];
}

uint64_t residentBytes(MemoryCategory category) {
  const LockGuard guard(rangesLock);
  uint64_t pages = 0;
  for (const auto& [end, range] : ranges()) {
    if (range.category != category) continue;
    const std::vector<bool> touched = touchedPages(reinterpret_cast<void*>(range.start), range.size() / kPageSize);
    pages += std::count(touched.begin(), touched.end(), true);
  }
  return pages * kPageSize;
}

}  // namespace port
