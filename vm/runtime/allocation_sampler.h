// Picks the objects for hooks::AllocationSampled.
#pragma once

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

// The mean bytes between two samples. With 0, every object is sampled.
void setAllocationInterval(uint64_t bytes);

// After each allocation that took the slow path.
void sampleAllocation(Thread& thread, const Class& type, size_t bytes);

}  // namespace vm
