// The roots of threads: their frames, their handles and the fields of Thread. The world must be stopped.
//
// A scavenge that finds only old objects in a thread makes the thread dormant (model/thread_list.h), and keeps a
// summary of what it holds. Until the thread runs again, scavenges leave it out, and other collections read the summary
// and not the stack. -Xcheck:gc compares each summary with its thread.
#pragma once

#include "gc/client.h"
#include "vm/model/thread.h"

namespace vm {

// For a thread that is awake. Scavenges are numbered from 1.
void visitYoungRootsOf(Thread& thread, gc::SlotVisitor& visitor, uint64_t scavenge, bool mayBecomeDormant);
void visitAllRootsOf(Thread& thread, gc::SlotVisitor& visitor);
// Also keeps what the thread is running: it marks the loaders of interpreted methods, and sets
// CompiledMethod::isOnStack, from which the compiler marks those of compiled methods.
void markRootsOf(Thread& thread, gc::SlotVisitor& visitor);
// Only sets CompiledMethod::isOnStack.
void markCodeOf(const Thread& thread);
// False if a dormant thread holds something that its summary lacks.
bool matchesSummary(Thread& thread);

}  // namespace vm
