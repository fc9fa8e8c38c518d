// An array beside the heap that starts as zeros and takes memory only where it is touched.
#pragma once

#include <algorithm>

#include "port/check.h"
#include "port/virtual_memory.h"

namespace gc {

template <typename Entry>
class SideTable {
 public:
  // A table that is made without write access must commit entries before it uses them.
  explicit SideTable(size_t count, port::Access access = port::Access::ReadWrite)
      : bytes_(port::alignUp((count + 1) * sizeof(Entry), port::kPageSize)),
        entries_(static_cast<Entry*>(port::reserve(bytes_, access, port::MemoryCategory::Collector))) {
    if (entries_ == nullptr) port::exhausted("no address space for {} bytes of the collector's tables", bytes_);
    // The first and last pages stay small, since they are all that a small tenure and its nursery need.
    if (bytes_ > kSmallPagedStartBytes + kSmallPagedEndBytes) {
      port::adviseHugePages(reinterpret_cast<char*>(entries_) + kSmallPagedStartBytes,
                            bytes_ - kSmallPagedStartBytes - kSmallPagedEndBytes);
    }
  }
  ~SideTable() { port::release(entries_, bytes_); }
  SideTable(const SideTable&) = delete;
  SideTable& operator=(const SideTable&) = delete;

  // Commits the entries from `first` to `last` inclusive, and with them the rest of the huge pages that they lie in.
  [[nodiscard]] bool commit(size_t first, size_t last) const {
    const auto addressOf = [&](size_t index) { return reinterpret_cast<uintptr_t>(entries_ + index); };
    const uintptr_t start = std::max(port::alignDown(addressOf(first), port::kHugePageSize), addressOf(0));
    const uintptr_t end = std::min(port::alignUp(addressOf(last + 1), port::kHugePageSize), addressOf(0) + bytes_);
    return port::commit(reinterpret_cast<void*>(start), end - start);
  }

  // The other table has the same size.
  void swap(SideTable& other) { std::swap(entries_, other.entries_); }

  [[nodiscard]] Entry& operator[](size_t index) const { return entries_[index]; }

 private:
  static constexpr size_t kSmallPagedStartBytes = port::kHugePageSize;
  static constexpr size_t kSmallPagedEndBytes = 3 * port::kHugePageSize;

  size_t bytes_;
  Entry* entries_;
};

}  // namespace gc
