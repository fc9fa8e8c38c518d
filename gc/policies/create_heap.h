// Making a heap with the policy and the sizes that the settings ask for.
#pragma once

#include <memory>
#include <string>

#include "gc/heap.h"

namespace gc {

struct HeapOrError {
  std::unique_ptr<Heap> heap;
  std::string error;  // names the option at fault, if there is no heap
};

// The client is not called until the first collection. Events (hooks/gc_events.h) fire from here on.
[[nodiscard]] HeapOrError createHeap(const Settings& settings, Client& client);

}  // namespace gc
