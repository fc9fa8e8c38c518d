// Chooses the allocations for which hooks::AllocationSampled is fired.
#pragma once

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

// Sets the mean number of bytes between two samples. With 0, every object is sampled.
void setAllocationInterval(uint64_t bytes);

// Makes a change of the interval or of the listeners count from this thread's next allocation. Other threads notice it
// when they next take the slow path. The thread must be Running.
inline void restartSampling(Thread& thread) { thread.shortenTo(0); }

// Called after each allocation that took the slow path. Returns whether the object is a sample.
bool sampleAllocation(Thread& thread, const Class& type, size_t bytes);

}  // namespace vm
