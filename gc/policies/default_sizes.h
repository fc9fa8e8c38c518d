// The sizes that the heap gets from the memory of the machine or container, where -Xms and -Xmx leave them open. The
// rules and the flags are HotSpot's, since containers are sized by them.
#pragma once

#include <cstddef>

#include "gc/settings.h"

namespace gc {

struct DefaultSizes {
  size_t maxBytes;
  bool isMaxAskedFor;   // whether a flag has had a say in it
  size_t initialBytes;  // 0 unless a flag gives it
  size_t leastInitialBytes;
};

DefaultSizes defaultSizesFor(const Settings& settings);

// Writes a heap's settings, with the defaults filled in, back to the options, so that the flags show them.
void showChosenSizes(const Settings& chosen, options::Values& values);

}  // namespace gc
