// Follows virtual threads as they start, mount, unmount and end. The JDK reports each step through a native method of
// VirtualThread. Those methods do nothing, and compiled code leaves them out, until an agent needs them.
#pragma once

#include "vm/model/thread.h"

namespace vm::jvmti {

// A Reaction (registry.h) that makes those methods do their work from now on.
void watchVirtualThreads(Thread* thread);

}  // namespace vm::jvmti
