// The runtime's implementation of gc::Client. Through it the collector stops threads, finds roots and unloads classes,
// without depending on vm/.
#pragma once

#include "gc/client.h"

namespace vm {

gc::Client& collectorClient();

}  // namespace vm
