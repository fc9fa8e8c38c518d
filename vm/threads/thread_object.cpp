#include "vm/threads/thread_object.h"

#include "port/time.h"
#include "vm/known/known.h"
#include "vm/model/thread_list.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/strings.h"

namespace vm {

bool withThreadOf(Ref<Object> javaThread, FunctionRef<void(Thread&)> visit) {
  return withThreadIn(javaThread->at<Thread*>(known::Thread::vmThread.offset()), visit);
}

void givePermit(Ref<Object> javaThread) {
  Thread* target = known::Thread::vmThread.get(javaThread);
  if (target == nullptr) return;
  publish(target->blocking.hasPermit, true);
  target->blocking.parker.unpark();
}

void requestStop(Thread& target, Ref<Object> exception) {
  publish(target.blocking.stopException, exception.get());
  request(target, Thread::kStopRequest);
  target.blocking.parker.unpark();
}

Result<> pollInterruptibly(Thread& thread) {
  thread.pollSafepoint();
  if ((acquire(thread.safepoint.poll) & Thread::kStopRequest) == 0) return {};
  withdrawRequest(thread, Thread::kStopRequest);
  // If two calls of Thread.stop race, the poll for the first may already have thrown the exception of the second.
  Object* exception = __atomic_exchange_n(&thread.blocking.stopException, nullptr, __ATOMIC_SEQ_CST);
  if (exception == nullptr) return {};
  // Thread.stop also interrupts. Setting the flag here means that the thread never sees the interrupt without the
  // exception.
  known::Thread::interrupted.set(objectOf(thread), true);
  return throwAnew(thread, Ref<Object>(exception));
}

std::string threadName(const Thread& thread) {
  Ref<Object> name = thread.javaThread == nullptr ? nullptr : known::Thread::name.get(objectOf(thread));
  if (name) return toModifiedUtf8(name);
  return thread.identity.internalName == nullptr ? "unnamed" : thread.identity.internalName;
}

int64_t deadlineAfterNanos(int64_t nanos) {
  int64_t deadline = 0;
  return __builtin_add_overflow(port::monotonicNanos(), nanos, &deadline) ? kNoDeadline : deadline;
}

int64_t deadlineAfterMillis(int64_t millis) {
  int64_t nanos = 0;
  return __builtin_mul_overflow(millis, port::kNanosPerMilli, &nanos) && millis > 0
             ? kNoDeadline
             : deadlineAfterNanos(millis > 0 ? nanos : 0);
}

void blockUntil(Thread& thread, int64_t deadline, FunctionRef<bool()> isDone) {
  auto isInterrupted = [&] { return thread.javaThread != nullptr && known::Thread::interrupted.get(objectOf(thread)); };
  while (!isDone() && !isInterrupted() && (acquire(thread.safepoint.poll) & Thread::kStopRequest) == 0) {
    int64_t timeout = deadline == kNoDeadline ? port::kForever : deadline - port::monotonicNanos();
    if (deadline != kNoDeadline && timeout <= 0) return;
    SafeRegion safe(thread);
    thread.blocking.parker.parkFor(timeout);
  }
}

bool takeInterrupt(Thread& thread) {
  if (thread.javaThread == nullptr || !known::Thread::interrupted.get(objectOf(thread))) return false;
  known::Thread::interrupted.set(objectOf(thread), false);
  return true;
}

}  // namespace vm
