// Turns off an optimisation that would hide something from an agent, and discards the code that has used it.
#pragma once

#include <atomic>

#include "vm/model/thread.h"

namespace vm::jvmti {

// Returns false if that takes a thread that can stop the world, and there is none. A restriction is never lifted,
// because a profiler turns its events on and off often, and each restriction costs all the compiled code.
bool restrictCompiler(Thread* thread, std::atomic<bool>& restriction);

}  // namespace vm::jvmti
