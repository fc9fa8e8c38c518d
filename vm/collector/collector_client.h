// The runtime as the collector sees it: its roots, its threads and its classes.
#pragma once

#include "gc/client.h"

namespace vm {

gc::Client& collectorClient();

}  // namespace vm
