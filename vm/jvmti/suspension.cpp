#include "vm/jvmti/suspension.h"

#include <algorithm>
#include <unordered_set>

#include "port/thread.h"
#include "vm/continuations/stack_chunk.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/thread_view.h"
#include "vm/jvmti/virtual_threads.h"
#include "vm/model/thread_list.h"
#include "vm/threads/monitors.h"
#include "vm/threads/thread_object.h"

namespace vm::jvmti {
namespace {

using ThreadIds = std::unordered_set<ThreadId>;

struct Suspensions {
  // SuspendAllVirtualThreads also covers those that have yet to start, so it is a flag with a list of exceptions.
  bool areAllVirtualSuspended = false;
  ThreadIds virtualExceptions;
  ThreadIds carriers;  // suspended while another thread was current on them
  // The carriers that are switching threads, with the virtual thread that each is mounting or unmounting.
  std::unordered_map<const Thread*, ThreadId> switches;
  std::unordered_set<const Thread*> suspenders;

  [[nodiscard]] bool hasVirtual(ThreadId id) const { return areAllVirtualSuspended != virtualExceptions.contains(id); }
  void setVirtual(ThreadId id, bool isSuspended) {
    if (isSuspended == areAllVirtualSuspended)
      virtualExceptions.erase(id);
    else
      virtualExceptions.insert(id);
  }
  [[nodiscard]] bool runsItself(const Thread& runner) const {
    return runner.currentThread == runner.javaThread && !switches.contains(&runner);
  }
};

constinit port::Mutex lock{port::LockRank::Suspensions};
constinit port::Condition virtualThreadResumed;

Suspensions& table() VM_REQUIRES(lock) {
  static Suspensions& suspensions = *new Suspensions;
  return suspensions;
}

bool hasRequest(const Thread& runner) { return (acquire(runner.safepoint.poll) & Thread::kSuspendRequest) != 0; }

void setRequest(Thread& runner, bool isSet) {
  if (isSet == hasRequest(runner)) return;
  if (!isSet) return withdrawRequest(runner, Thread::kSuspendRequest);
  request(runner, Thread::kSuspendRequest);
  passOnWakeUp(runner.locking);
}

bool isMarked(Ref<Object> javaThread) VM_REQUIRES(lock) {
  if (isVirtualThread(javaThread)) return table().hasVirtual(idOfThread(javaThread));
  const Thread* runner = runnerOf(javaThread);
  if (runner == nullptr) return false;
  return table().runsItself(*runner) ? hasRequest(*runner) : table().carriers.contains(idOfThread(javaThread));
}

// Brings the carriers into line with the table of virtual threads.
void applyToMountedThreads() VM_REQUIRES(lock) {
  forEachThread([](Thread& runner) {
    lock.assertHeld();
    if (table().switches.contains(&runner) || runner.currentThread == runner.javaThread) return;
    setRequest(runner, table().hasVirtual(idOfThread(Ref<Object>(runner.currentThread))));
  });
  virtualThreadResumed.notifyAll();
}

// To suspend, the world must be stopped. Call applyToMountedThreads afterwards.
jvmtiError mark(Ref<Object> javaThread, bool suspends) VM_REQUIRES(lock) {
  if (!javaThread) return JVMTI_ERROR_INVALID_THREAD;
  if (!isAliveThread(javaThread)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (isMarked(javaThread) == suspends)
    return suspends ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  const ThreadId id = idOfThread(javaThread);
  if (isVirtualThread(javaThread)) {
    table().setVirtual(id, suspends);
  } else if (Thread& runner = *runnerOf(javaThread); table().runsItself(runner)) {
    setRequest(runner, suspends);
  } else if (suspends) {
    table().carriers.insert(id);
  } else {
    table().carriers.erase(id);
  }
  return JVMTI_ERROR_NONE;
}

// With the world stopped, every other thread is Safe, and one that has a request blocks before it runs again. The
// exceptions are a thread that defers its suspension, and a virtual thread that is half mounted. A daemon that ignores
// its suspension runs no Java code, so it counts as stopped.
bool haveAllStopped(const Thread& caller) VM_REQUIRES(lock) {
  bool isAnyMoving = std::ranges::any_of(table().switches, [](const auto& entry) {
    lock.assertHeld();
    return entry.second != kNoThread && table().hasVirtual(entry.second);
  });
  forEachThread([&](const Thread& runner) {
    isAnyMoving |=
        &runner != &caller && hasRequest(runner) && runner.defersSuspension() && !runner.tools.ignoresSuspension;
  });
  return !isAnyMoving;
}

// Runs `markTargets` with the world stopped, and returns when the targets can run no more Java code. If the caller is
// one of them, that is once it has been resumed.
void suspend(Thread& caller, FunctionRef<void()> markTargets) {
  constexpr int64_t kRetryNanos = 100'000;
  for (bool isFirstTry = true;; isFirstTry = false) {
    {
      const StoppedWorld stopped(caller);
      const port::LockGuard guard(lock);
      if (isFirstTry) {
        table().suspenders.insert(&caller);
        markTargets();
        applyToMountedThreads();
      }
      if (haveAllStopped(caller)) break;
    }
    const SafeRegion waiting(caller);
    port::sleepNanos(kRetryNanos);
  }
  caller.pollSafepoint();
  const port::LockGuard guard(lock);
  table().suspenders.erase(&caller);
}

jvmtiError suspendThread(Call& call, ThreadOrCurrent target) {
  jvmtiError error = JVMTI_ERROR_NONE;
  suspend(call.thread, [&] {
    lock.assertHeld();
    error = mark(target, true);
  });
  return error;
}

jvmtiError resumeThread(Call& /*call*/, NamedThread target) {
  const port::LockGuard guard(lock);
  JVMTI_TRY(mark(target, false));
  if (isVirtualThread(target)) applyToMountedThreads();
  return JVMTI_ERROR_NONE;
}

jvmtiError suspendList(Call& call, jint count, NotNull<const jthread*> targets, NotNull<jvmtiError*> results) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  suspend(call.thread, [&] {
    lock.assertHeld();
    for (jint i = 0; i < count; ++i) results.pointer[i] = mark(threadObjectOf(targets.pointer[i]), true);
  });
  return JVMTI_ERROR_NONE;
}

jvmtiError resumeList(Call& /*call*/, jint count, NotNull<const jthread*> targets, NotNull<jvmtiError*> results) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const port::LockGuard guard(lock);
  for (jint i = 0; i < count; ++i) results.pointer[i] = mark(threadObjectOf(targets.pointer[i]), false);
  applyToMountedThreads();
  return JVMTI_ERROR_NONE;
}

template <bool Suspends>
jvmtiError setAllVirtual(Call& call, jint count, const jthread* exceptions) {
  if (!call.env.has(Capability::SupportVirtualThreads)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && exceptions == nullptr) return JVMTI_ERROR_NULL_POINTER;
  std::vector<ThreadId> ids;
  for (const jthread exception : std::span(exceptions, count)) {
    const Handle<Object> object = threadObjectOf(exception);
    if (!object || !isVirtualThread(object)) return JVMTI_ERROR_INVALID_THREAD;
    ids.push_back(idOfThread(object));
  }
  suspend(call.thread, [&] {
    lock.assertHeld();
    // The threads that are excepted stay as they are.
    ThreadIds unlikeTheRest;
    for (const ThreadId id : ids) {
      if (table().hasVirtual(id) != Suspends) unlikeTheRest.insert(id);
    }
    table().areAllVirtualSuspended = Suspends;
    table().virtualExceptions = std::move(unlikeTheRest);
  });
  return JVMTI_ERROR_NONE;
}

void enterSwitch(Thread& carrier, ThreadId id) VM_REQUIRES(lock) {
  table().switches[&carrier] = id;
  carrier.tools.isSwitchingThreads = true;
}

}  // namespace

bool isSuspended(Ref<Object> javaThread) {
  const port::LockGuard guard(lock);
  return isMarked(javaThread) && isAliveThread(javaThread);
}

bool isInSuspendCall(const Thread& runner) {
  const port::LockGuard guard(lock);
  return table().suspenders.contains(&runner);
}

void beginMounting(Thread& carrier, Handle<Object> virtualThread) {
  const ThreadId id = idOfThread(virtualThread);
  for (;;) {
    carrier.pollSafepoint();
    {
      const port::LockGuard guard(lock);
      if (!table().hasVirtual(id)) return enterSwitch(carrier, id);
    }
    if (const StackChunk chunk(known::VirtualThread::cont.get(virtualThread)); chunk.hasFrames()) {
      if (const MonitorWaiter* waiter = chunk.image().header().waiter) passOnWakeUp(*waiter);
    }
    const SafeRegion waiting(carrier);
    const port::LockGuard guard(lock);
    while (table().hasVirtual(id)) virtualThreadResumed.wait(lock);
  }
}

// A request is made only while the world is stopped, so none can come between the poll and the start of the switch.
// Until its end, suspensions are only noted in the table.
void beginSwitch(Thread& carrier, ThreadId unmounted) {
  carrier.pollSafepoint();
  const port::LockGuard guard(lock);
  enterSwitch(carrier, unmounted);
}

void endSwitch(Thread& carrier) {
  {
    const port::LockGuard guard(lock);
    table().switches.erase(&carrier);
    carrier.tools.isSwitchingThreads = false;
    const ThreadId id = idOfThread(Ref<Object>(carrier.currentThread));
    if (carrier.currentThread != carrier.javaThread)
      setRequest(carrier, table().hasVirtual(id));
    else if (table().carriers.erase(id) != 0)
      setRequest(carrier, true);
  }
  carrier.pollSafepoint();
}

void addSuspensionFunctions(Registry& registry) {
  constexpr Capability kSuspend = Capability::Suspend;
  registry.offer(kSuspend, {.isSolo = true, .onFirstAcquired = watchVirtualThreads});
  JVMTI_ENTRY(registry, SuspendThread, suspendThread, kLive, kSuspend);
  JVMTI_ENTRY(registry, ResumeThread, resumeThread, kLive, kSuspend);
  JVMTI_ENTRY(registry, SuspendThreadList, suspendList, kLive, kSuspend);
  JVMTI_ENTRY(registry, ResumeThreadList, resumeList, kLive, kSuspend);
  JVMTI_ENTRY(registry, suspendAllVirtualThreads(), setAllVirtual<true>, kLive, kSuspend);
  JVMTI_ENTRY(registry, resumeAllVirtualThreads(), setAllVirtual<false>, kLive, kSuspend);
}

}  // namespace vm::jvmti
