// The heap's part of a snapshot: carries the objects of one process's heap over to a later process, at the same
// addresses.
#pragma once

#include <string>
#include <string_view>

#include "gc/heap.h"

namespace gc {

struct HeapImage {
  std::string_view objects;  // from port::kWidestHeapRange.start, in whole pages
  std::string index;         // where the objects start, in the collector's own format
};

// With the world stopped, after a collection for CollectionReason::Dump under a policy that has a tenure space.
HeapImage takeHeapImage(Heap& heap);

// For a heap that is still unused: sets the addresses aside, and the caller then puts the objects there. False, with
// nothing changed, if the policy or the heap's size does not allow it.
[[nodiscard]] bool adoptHeapImage(Heap& heap, size_t objectBytes, std::string_view index);

}  // namespace gc
