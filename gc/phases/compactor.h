// Slides the objects of a tenure space to its bottom, keeping their order, in parallel.
#pragma once

#include "gc/client.h"
#include "gc/phases/workers.h"
#include "gc/spaces/tenure_space.h"

namespace gc {

// Every object in the space is live, and no other space holds any. `reason` is for the log.
void compact(TenureSpace& tenure, Client& client, Workers& workers, const char* reason);

}  // namespace gc
