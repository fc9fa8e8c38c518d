// The roots of threads: their frames, their handles and the fields of Thread. The world must be stopped.
//
// A scavenge that finds only old objects in a thread makes the thread dormant (model/thread_list.h), and keeps a
// summary of what it holds. Until the thread runs again, scavenges leave it out, and other collections read the summary
// and not the stack. -Xcheck:gc compares each summary with its thread.
#pragma once

#include "gc/client.h"
#include "vm/model/thread.h"
#include "vm/support/function_ref.h"

namespace vm {

// Visits the roots that `set` asks for. If the threads are many, several of the collector's threads share the work.
//
// RootSet::Unconditional also keeps what the threads are running: it marks the loaders of interpreted methods, and sets
// CompiledMethod::isOnStack, from which the compiler marks those of compiled methods.
//
// `pinnedArraysOf` gives a thread's further roots. A thread that has any stays awake.
void visitThreadRoots(gc::SlotVisitor& visitor, gc::RootSet set,
                      FunctionRef<std::span<Object*>(Thread&)> pinnedArraysOf);
// Only sets CompiledMethod::isOnStack.
void markCodeOf(const Thread& thread);
// False if a dormant thread holds something that its summary lacks.
bool matchesSummary(Thread& thread);

}  // namespace vm
