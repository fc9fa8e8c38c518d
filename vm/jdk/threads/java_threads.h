// Starts, attaches and ends Java threads. Each has two halves: the VM's Thread, and a java.lang.Thread object.
#pragma once

#include <functional>
#include <string_view>

#include "vm/model/thread.h"

namespace vm {

// Starts the thread of a java.lang.Thread. An agent's thread runs `agentBody`, and any other runs Thread.run.
Result<> startJavaThread(Thread& thread, Handle<Object> self, std::function<void(Thread&)> agentBody);
// Gives an adopted thread its java.lang.Thread. A null group means the main group.
Result<> attachJavaThread(Thread& thread, Handle<Object> group, std::string_view name, bool isDaemon);
// The same, without firing tool_events::PlatformThreadStarting.
Result<> attachUnseenByAgents(Thread& thread, Handle<Object> group, std::string_view name, bool isDaemon);
// Reports a pending exception as uncaught, runs Thread.exit, and wakes the threads that wait in Thread.join. It does
// not delete the VM's Thread.
void endJavaThread(Thread& thread);
// Blocks until the only Java threads left are daemons and those that have called this.
void awaitUserThreads(Thread& thread);

Result<> createMainThread(Thread& thread);  // called at boot; also makes the first thread groups
Handle<Object> systemThreadGroup();         // the handle is in the current thread's HandleScope

// A snapshot cannot hold an operating-system thread. After deferThreadStarts, Thread.start only records the thread's
// object. The process that restores the snapshot calls the other two functions to give those objects real threads.
// Between those two calls it repeats a part of the boot, and the threads that this makes a second time are discarded.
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
