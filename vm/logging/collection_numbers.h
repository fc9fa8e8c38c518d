// Numbers collections as HotSpot does. Each cycle is a collection, except that a concurrent collection has one number
// for its phases and for the pauses that it makes, with their cycles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "gc/heap.h"
#include "vm/model/vm.h"

namespace vm::logging {

// For a listener of the collector's events, which may have missed any number of them. Use it only between cycles.
class CollectionNumbers {
 public:
  [[nodiscard]] uint64_t next() const {
    const gc::Statistics statistics = theVm.heap->statistics();
    return std::max(unused_, statistics.scavenges.count + statistics.globals.count);
  }

  uint64_t take() {
    unused_ = next() + 1;
    return unused_ - 1;
  }

  uint64_t ofConcurrent() {
    if (!concurrent_) concurrent_ = take();
    return *concurrent_;
  }

  void endConcurrent() { concurrent_.reset(); }

 private:
  uint64_t unused_ = 0;
  std::optional<uint64_t> concurrent_;
};

}  // namespace vm::logging
