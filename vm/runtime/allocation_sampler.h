// Chooses the allocations for which hooks::AllocationSampled is fired.
#pragma once

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

// Sets the mean number of bytes between two samples. With 0, every object is sampled.
void setAllocationInterval(uint64_t bytes);

// Called after each allocation that took the slow path.
void sampleAllocation(Thread& thread, const Class& type, size_t bytes);

}  // namespace vm
