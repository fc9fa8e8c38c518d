// Connects a Thread to its java.lang.Thread object, which holds the name, the status and the interrupt flag. This file
// also has the blocking primitive that an interrupt can end.
#pragma once

#include <string>

#include "hooks/hooks.h"
#include "hooks/thread_events.h"
#include "vm/known/known.h"
#include "vm/support/function_ref.h"

namespace vm {

// Null in the VM's own threads.
inline Ref<Object> objectOf(const Thread& thread) { return Ref<Object>(thread.javaThread); }

// Matches Thread.isAlive: the thread has started or is fully attached, and has not yet ended.
inline bool isAlive(const Thread& thread) {
  return thread.javaThread != nullptr && known::Thread::vmThread.get(objectOf(thread)) == &thread;
}

// Visits the thread while the thread list is locked, as forEachThread does. False if it is not alive.
bool withThreadOf(Ref<Object> javaThread, FunctionRef<void(Thread&)> visit);

std::string threadName(const Thread& thread);
bool takeInterrupt(Thread& thread);  // tests and clears

// Polls like Thread::pollSafepoint, and also throws the exception of a pending Thread.stop.
Result<> pollInterruptibly(Thread& thread);

inline void setStatus(Thread& thread, JavaStatus status) {
  hooks::Hooks::fire(hooks::ThreadStatusChanged{&thread, status});
  if (thread.javaThread != nullptr) known::Thread::threadStatus.set(objectOf(thread), status);
}

// A deadline is a time on the clock of port::monotonicNanos.
constexpr int64_t kNoDeadline = INT64_MAX;
int64_t deadlineAfterNanos(int64_t nanos);
int64_t deadlineAfterMillis(int64_t millis);
// Sleeps until `isDone` returns true, the deadline passes, or the thread is interrupted or stopped. It does not clear
// the interrupt flag.
void blockUntil(Thread& thread, int64_t deadline, FunctionRef<bool()> isDone);

}  // namespace vm
