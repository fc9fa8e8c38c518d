// Starting, attaching and ending Java threads.
#pragma once

#include <string_view>

#include "vm/model/thread.h"

namespace vm {

// Gives an adopted thread its java.lang.Thread. A null group means the main group.
Result<> attachJavaThread(Thread& thread, Handle<Object> group, std::string_view name, bool isDaemon);
// Reports a pending exception as uncaught, runs Thread.exit and wakes joiners. The Thread itself stays.
void endJavaThread(Thread& thread);
// Until no Java thread but daemons and the caller is left.
void awaitUserThreads(Thread& thread);

Result<> createMainThread(Thread& thread);  // at boot, with the first thread groups
Handle<Object> systemThreadGroup();         // in the current thread's HandleScope

// For snapshots: Thread.start only takes note from now on, and a later process carries on with the same objects.
void deferThreadStarts();
void resumeMainThread(Thread& thread);
Result<> startDeferredThreads(Thread& thread);

struct ThreadCounts {
  int32_t live;
  int32_t daemons;
  int32_t peak;
  int64_t started;
};
ThreadCounts threadCounts();
void resetPeakThreadCount();

}  // namespace vm
