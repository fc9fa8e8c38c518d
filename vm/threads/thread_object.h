// Connects a Thread to its java.lang.Thread object, which holds the name, the status and the interrupt flag. This file
// also has the blocking primitive that an interrupt can end.
#pragma once

#include <string>

#include "hooks/hooks.h"
#include "hooks/thread_events.h"
#include "vm/known/known.h"
#include "vm/support/function_ref.h"

namespace vm {

// A field that only a platform thread has. It lies in the java.lang.Thread itself, or in a FieldHolder to which that
// refers. A thread has no FieldHolder until its constructor makes one, and `set` then does nothing.
template <typename T>
struct PlatformField {
  KnownField<T> inThread;
  KnownField<T> inHolder;

  [[nodiscard]] T get(Ref<Object> javaThread) const {
    return inThread.exists() ? inThread.get(javaThread) : inHolder.get(known::Thread::holder.get(javaThread));
  }
  void set(Ref<Object> javaThread, T value) const {
    if (inThread.exists()) return inThread.set(javaThread, value);
    if (Ref<Object> holder = known::Thread::holder.get(javaThread)) inHolder.set(holder, value);
  }
};

namespace platform_thread {
constexpr PlatformField<bool> kDaemon{known::Thread::daemon, known::FieldHolder::daemon};
constexpr PlatformField<Ref<Object>> kGroup{known::Thread::group, known::FieldHolder::group};
constexpr PlatformField<int32_t> kPriority{known::Thread::priority, known::FieldHolder::priority};
constexpr PlatformField<int64_t> kStackSize{known::Thread::stackSize, known::FieldHolder::stackSize};
constexpr PlatformField<JavaStatus> kStatus{known::Thread::threadStatus, known::FieldHolder::threadStatus};
}  // namespace platform_thread

// Null in the VM's own threads.
inline Ref<Object> objectOf(const Thread& thread) { return Ref<Object>(thread.javaThread); }

// The id of the platform or virtual thread that is running on `thread`. 0 in the VM's own threads.
inline int64_t currentThreadIdOf(const Thread& thread) {
  return thread.currentThread == nullptr ? 0 : known::Thread::tid.get(Ref<Object>(thread.currentThread));
}

// Over the thread's whole life. For another thread that is running, this is an estimate.
inline int64_t allocatedBytesOf(const Thread& thread) { return thread.allocatedBytes - (thread.end - thread.top); }

// Matches Thread.isAlive: the thread has started or is fully attached, and has not yet ended.
inline bool isAlive(const Thread& thread) {
  return thread.javaThread != nullptr && known::Thread::vmThread.get(objectOf(thread)) == &thread;
}

// Visits the thread while the thread list is locked, as forEachThread does. False if it is not alive.
bool withThreadOf(Ref<Object> javaThread, FunctionRef<void(Thread&)> visit);

std::string threadName(const Thread& thread);
bool takeInterrupt(Thread& thread);  // tests and clears
// Serves both LockSupport.unpark and Thread.interrupt, so an interrupt also gives the thread a permit.
void givePermit(Ref<Object> javaThread);
// Makes the target throw the exception at its next pollInterruptibly, and wakes it if it is blocked.
void requestStop(Thread& target, Ref<Object> exception);

// Polls like Thread::pollSafepoint, and also throws the exception of a pending Thread.stop.
Result<> pollInterruptibly(Thread& thread);

inline void setStatus(Thread& thread, JavaStatus status) {
  hooks::Hooks::fire(hooks::ThreadStatusChanged{&thread, status});
  if (thread.javaThread != nullptr) platform_thread::kStatus.set(objectOf(thread), status);
}

// A deadline is a time on the clock of port::monotonicNanos.
constexpr int64_t kNoDeadline = INT64_MAX;
int64_t deadlineAfterNanos(int64_t nanos);
int64_t deadlineAfterMillis(int64_t millis);
// Sleeps until `isDone` returns true, the deadline passes, or the thread is interrupted or stopped. It does not clear
// the interrupt flag.
void blockUntil(Thread& thread, int64_t deadline, FunctionRef<bool()> isDone);

}  // namespace vm
