// Slides the objects of a tenure space to its bottom, keeping their order, in parallel.
#pragma once

#include "gc/client.h"
#include "gc/pins.h"
#include "gc/spaces/tenure_space.h"
#include "gc/spaces/workers.h"

namespace gc {

// Every object in the space is live, and no other space holds a reference. The gap that remains below a pinned array
// goes to the free list. All cards are left clean. `reason` is for the log.
void compact(TenureSpace& tenure, const Pins& pins, Client& client, Workers& workers, const char* reason);

}  // namespace gc
