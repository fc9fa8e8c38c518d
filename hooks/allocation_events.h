// Allocation. An object that the compiler eliminates is never allocated, and so never sampled.
#pragma once

#include "hooks/subjects.h"

namespace hooks {

// An object has been picked at random: on average one for each 512 KB that a thread allocates.
struct AllocationSampled {
  vm::Thread* thread;
  const vm::Class* type;
  size_t bytes;
  uint64_t weight;  // the bytes that the sample stands for; their sum estimates all allocation without bias
};

}  // namespace hooks
