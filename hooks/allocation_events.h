// The events of allocation. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC("allocation",
            "Allocation. An object that the compiler eliminates is never allocated, and so never sampled.");

HOOKS_EVENT(AllocationSampled,
            "An object has been picked at random: on average one for each 512 KB that a thread allocates.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const vm::Class*, type);
  HOOKS_FIELD(size_t, bytes);
  HOOKS_FIELD(uint64_t, weight,
              "the bytes that the sample stands for; their sum estimates all allocation without bias");
};

}  // namespace hooks
