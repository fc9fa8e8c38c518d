// java.lang.Thread: its life, interrupts and parking.
#pragma once

#include <string>
#include <string_view>

#include "hooks/hooks.h"
#include "hooks/thread_events.h"
#include "vm/known/known.h"
#include "vm/support/function_ref.h"

namespace vm {

namespace thread_fields {
inline constinit KnownField<Thread*> vmThread{"java/lang/Thread", "eetop"};
inline constinit KnownField<JavaStatus> status{"java/lang/Thread", "threadStatus"};
inline constinit KnownField<bool> interrupted{"java/lang/Thread", "interrupted"};
inline constinit KnownField<bool> stillborn{"java/lang/Thread", "stillborn"};
inline constinit KnownField<bool> daemon{"java/lang/Thread", "daemon"};
inline constinit KnownField<int32_t> priority{"java/lang/Thread", "priority"};
inline constinit KnownField<int64_t> id{"java/lang/Thread", "tid"};
inline constinit KnownField<> name{"java/lang/Thread", "name"};
inline constinit KnownField<> parkBlocker{"java/lang/Thread", "parkBlocker"};
}  // namespace thread_fields

// Null in the VM's own threads.
inline Ref<Object> objectOf(const Thread& thread) { return Ref<Object>(thread.javaThread); }

// As Thread.isAlive has it: started or fully attached, and not yet ended.
inline bool isAlive(const Thread& thread) {
  return thread.javaThread != nullptr && thread_fields::vmThread.get(objectOf(thread)) == &thread;
}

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

std::string threadName(const Thread& thread);
bool takeInterrupt(Thread& thread);  // tests and clears

struct ThreadCounts {
  int32_t live;
  int32_t daemons;
  int32_t peak;
  int64_t started;
};
ThreadCounts& threadCounts();

inline void setStatus(Thread& thread, JavaStatus status) {
  hooks::Hooks::fire(hooks::ThreadStatusChanged{&thread, status});
  if (thread.javaThread != nullptr) thread_fields::status.set(objectOf(thread), status);
}

// Deadlines are by port::monotonicNanos.
constexpr int64_t kNoDeadline = INT64_MAX;
int64_t deadlineAfterMillis(int64_t millis);
// Sleeps until `isDone`, the deadline, an interrupt (which it leaves set) or Thread.stop.
void blockUntil(Thread& thread, int64_t deadline, FunctionRef<bool()> isDone);

}  // namespace vm
