// An array beside the heap that starts as zeros and takes memory only where it is touched.
#pragma once

#include "port/check.h"
#include "port/virtual_memory.h"

namespace gc {

template <typename Entry>
class SideTable {
 public:
  explicit SideTable(size_t count)
      : bytes_(port::alignUp((count + 1) * sizeof(Entry), port::kPageSize)),
        entries_(static_cast<Entry*>(port::reserve(bytes_, port::Access::ReadWrite, port::MemoryCategory::Collector))) {
    if (entries_ == nullptr) port::exhausted("no address space for {} bytes of the collector's tables", bytes_);
    // The first pages stay small, since they are all that a small heap needs.
    if (bytes_ > kSmallPagedBytes) {
      port::adviseHugePages(reinterpret_cast<char*>(entries_) + kSmallPagedBytes, bytes_ - kSmallPagedBytes);
    }
  }
  ~SideTable() { port::release(entries_, bytes_); }
  SideTable(const SideTable&) = delete;
  SideTable& operator=(const SideTable&) = delete;

  [[nodiscard]] Entry& operator[](size_t index) const { return entries_[index]; }

 private:
  static constexpr size_t kSmallPagedBytes = port::kHugePageSize;

  size_t bytes_;
  Entry* entries_;
};

}  // namespace gc
