// The native methods that act on a running java.lang.Thread: sleeping, parking, interrupting, stopping and
// suspending.
#include <vector>

#include "hooks/event_timer.h"
#include "port/thread.h"
#include "port/time.h"
#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/stack_traces/stack_trace.h"
#include "vm/jdk/thread_dumps/thread_dump.h"
#include "vm/jdk/threads/natives.h"
#include "vm/known/known.h"
#include "vm/model/thread_list.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/strings.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"

namespace vm {
namespace {

constexpr const char* kThread = "java/lang/Thread";

Object* currentThread() { return Thread::current().currentThread; }
Object* currentCarrierThread() { return Thread::current().javaThread; }
void setCurrentThread(Object* /*carrier*/, Object* current) { Thread::current().currentThread = current; }

void yield(Thread& thread) {
  SafeRegion safe(thread);
  port::yieldProcessor();
}

template <int64_t NanosPerUnit>
Result<> sleep(Thread& thread, int64_t time) {
  if (time < 0) return raiseMessage(thread, errors::kIllegalArgument, "timeout value is negative");
  if (time == 0) yield(thread);
  ++thread.blocking.waitedCount;
  const int64_t nanos = time > INT64_MAX / NanosPerUnit ? INT64_MAX : time * NanosPerUnit;
  const hooks::EventTimer<hooks::SleepEnded> timer;
  setStatus(thread, JavaStatus::Sleeping);
  blockUntil(thread, deadlineAfterNanos(nanos), [] { return false; });
  setStatus(thread, JavaStatus::Runnable);
  hooks::Hooks::fire(hooks::SleepEnded{&thread, nanos, timer.nanos()});
  Result<> polled = pollInterruptibly(thread);
  bool wasInterrupted = takeInterrupt(thread);  // Thread.stop sets the flag too, so clear it before throwing
  TRY(polled);
  if (wasInterrupted) return raiseMessage(thread, errors::kInterrupted, "sleep interrupted");
  return {};
}

// Implements LockSupport.park. An absolute `time` is in milliseconds since the epoch. A relative `time` is in
// nanoseconds, and 0 means no timeout.
Result<> park(Thread& thread, Handle<Object> /*unsafe*/, bool isAbsolute, int64_t time) {
  auto takePermit = [&] { return __atomic_exchange_n(&thread.blocking.hasPermit, false, __ATOMIC_SEQ_CST); };
  if (takePermit() || time < 0 || (isAbsolute && time == 0)) return {};
  int64_t deadline = isAbsolute  ? deadlineAfterMillis(time - port::wallClockMillis())
                     : time == 0 ? kNoDeadline
                                 : deadlineAfterNanos(time);
  ++thread.blocking.waitedCount;
  const hooks::EventTimer<hooks::ParkEnded> timer;
  setStatus(thread, time == 0 ? JavaStatus::Parked : JavaStatus::TimedParked);
  blockUntil(thread, deadline, takePermit);
  setStatus(thread, JavaStatus::Runnable);
  hooks::Hooks::fire(hooks::ParkEnded{&thread, isAbsolute ? 0 : time, isAbsolute ? time : 0, timer.nanos()});
  return pollInterruptibly(thread);
}

// The JDK sets the interrupt flag itself before it calls this.
void interrupt(Object* javaThread) { givePermit(Ref<Object>(javaThread)); }

void unpark(Object* /*unsafe*/, Object* javaThread) {
  if (javaThread != nullptr) givePermit(Ref<Object>(javaThread));
}

Result<bool> holdsLock(Thread& thread, Handle<Object> object) {
  if (!object) return raiseNullPointer(thread);
  return holdsMonitor(thread, object);
}

Result<> stop(Thread& thread, Handle<Object> self, Handle<Object> exception) {
  if (self.get() == objectOf(thread)) return throwAnew(thread, exception);
  // A thread that has not started is marked so that it never runs. A live thread gets a stop request instead.
  if (known::Thread::vmThread.get(self) == nullptr) known::Thread::stillborn.set(self, true);
  withThreadOf(self, [&](Thread& target) { requestStop(target, exception); });
  return {};
}

void suspend(Thread& thread, Handle<Object> self) {
  {
    StoppedWorld stopped(thread);
    withThreadOf(self, [](Thread& target) {
      request(target, Thread::kSuspendRequest);
      passOnWakeUp(target.locking);
    });
  }
  thread.pollSafepoint();  // a thread that has suspended itself blocks here
}

void resume(Thread& /*thread*/, Handle<Object> self) {
  withThreadOf(self, [](Thread& target) { withdrawRequest(target, Thread::kSuspendRequest); });
}

void setNativeName(Thread& thread, Handle<Object> self, Handle<Object> name) {
  if (self.get() == objectOf(thread)) port::setCurrentThreadName(toModifiedUtf8(name));
}

// These two do nothing: on Linux, priorities have no effect for ordinary users, and the interrupt event exists only on
// Windows.
void setPriority(Object* /*self*/, int32_t /*priority*/) {}
void nothingToDo() {}

Result<Ref<Array>> getThreads(Thread& thread) {
  std::vector<Handle<Object>> alive;
  forEachThread([&](Thread& other) {
    if (isAlive(other) && !other.tools.isAgentThread) alive.push_back(thread.hold(objectOf(other)));
  });
  return buildObjectArray(thread, *known::Thread::klass.ifLoaded(), alive);
}

}  // namespace

void bindThreadNatives(NativeTable& natives) {
  natives.bindLeaf<nothingToDo>(kThread, "clearInterruptEvent");
  natives.bindLeaf<setPriority>(kThread, "setPriority0");
  natives.bindLeaf<currentThread>(kThread, "currentThread");
  natives.bindLeaf<interrupt>(kThread, "interrupt0");
  natives.bindLeaf<currentCarrierThread>(kThread, "currentCarrierThread", kSince21);
  natives.bindLeaf<setCurrentThread>(kThread, "setCurrentThread", kSince21);
  natives.bind<yield>(kThread, "yield", kOnly17);
  natives.bind<yield>(kThread, "yield0", kSince21);
  natives.bind<sleep<port::kNanosPerMilli>>(kThread, "sleep", kOnly17);
  natives.bind<sleep<1>>(kThread, "sleep0", kOnly21);
  natives.bind<sleep<1>>(kThread, "sleepNanos0", kSince25);
  natives.bind<holdsLock>(kThread, "holdsLock");
  natives.bind<stop>(kThread, "stop0", kOnly17);
  natives.bind<suspend>(kThread, "suspend0", kOnly17);
  natives.bind<resume>(kThread, "resume0", kOnly17);
  natives.bind<setNativeName>(kThread, "setNativeName");
  natives.bind<getThreads>(kThread, "getThreads");
  natives.bind<park>("jdk/internal/misc/Unsafe", "park");
  natives.bindLeaf<unpark>("jdk/internal/misc/Unsafe", "unpark");
}

}  // namespace vm
