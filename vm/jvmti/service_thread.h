// Some events arise where no agent can be called: in a collection, or under the compiler's locks. A thread of the VM's
// own sends them a little later, in order. It has no java.lang.Thread, so programs and debuggers do not see it.
#pragma once

#include <functional>

#include "vm/model/thread.h"

namespace vm::jvmti {

// Call this from a Reaction, before the first task can arise. Later calls do nothing.
void startServiceThread();

// Any thread may call this, under any lock that an event may fire under. The task runs with its thread Running.
void runOnServiceThread(std::function<void(Thread&)> task);

}  // namespace vm::jvmti
