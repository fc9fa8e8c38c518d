// A walk of thousands of stacks is mostly cache misses, each of which has to end before the next frame can be found.
// Prefetching the stacks that come next lets those misses overlap.
#pragma once

#include <span>

#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm {

// The world must be stopped.
void forEachWithPrefetching(std::span<Thread* const> threads, FunctionRef<void(Thread&)> visit);

}  // namespace vm
