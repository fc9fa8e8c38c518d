// Making a heap with the policy and the sizes that the settings ask for.
#pragma once

#include <memory>

#include "gc/alignment.h"
#include "gc/heap.h"
#include "port/problem.h"

namespace gc {

static_assert(kSeesAlignmentChange, "this file must be compiled with GC_CREATES_HEAP; gc/alignment.h says why");

// The client is not called until the first collection. Events (hooks/gc_events.h) fire from here on.
// A problem names the option at fault.
OrProblem<std::unique_ptr<Heap>> createHeap(const Settings& settings, Client& client);

}  // namespace gc
