// A thread stays Safe while it enters or leaves a raw monitor, so it never waits for a collection with a monitor that
// it has only just taken. A suspended thread does not take one either: it blocks first, until it is resumed. Debuggers
// rely on that, since they hold their monitors as they suspend threads, and need them again to resume those threads.
#include "vm/jvmti/raw_monitors.h"

#include <deque>
#include <memory>

#include "port/time.h"
#include "vm/continuations/continuations.h"
#include "vm/jvmti/entry.h"
#include "vm/model/thread_list.h"
#include "vm/threads/thread_object.h"

namespace vm::jvmti {
namespace {

// One lock guards every monitor. It is held only for a few instructions.
constinit port::Mutex stateLock{port::LockRank::ToolRawMonitors};

using Owner = const void*;
constinit Owner onLoadOwner VM_GUARDED_BY(stateLock) = nullptr;

Owner self() {
  static thread_local char token;
  return &token;
}

// The owner is an operating-system thread, so a virtual thread must stay on its carrier while it owns a monitor.
void pinToOwner(bool pins) {
  const Thread* thread = callerOrNull();
  ContinuationEntry* entry = thread == nullptr ? nullptr : thread->continuations.innermost;
  if (entry != nullptr && (pins || entry->pinCount > 0)) entry->pinCount += pins ? 1 : -1;
}

struct Waiter {
  port::Parker& parker;
  std::atomic<bool> isNotified = false;
};

struct RawMonitor {
  Owner owner = nullptr;
  size_t entries = 0;
  port::Condition released;
  std::deque<Waiter*> waiters;

  void release() {
    if (owner != nullptr) pinToOwner(false);
    owner = nullptr;
    entries = 0;
    released.notifyAll();
  }
};

// A thread that is blocked on a monitor shares it, so that destroying the monitor does not free it under that thread.
using Monitors = std::unordered_map<jrawMonitorID, std::shared_ptr<RawMonitor>>;
constinit Monitors* monitors VM_GUARDED_BY(stateLock) = nullptr;

std::shared_ptr<RawMonitor> find(jrawMonitorID id) VM_REQUIRES(stateLock) {
  if (monitors == nullptr) return nullptr;
  const auto found = monitors->find(id);
  return found == monitors->end() ? nullptr : found->second;
}

jvmtiError checkOwned(const std::shared_ptr<RawMonitor>& monitor) {
  if (monitor == nullptr) return JVMTI_ERROR_INVALID_MONITOR;
  return monitor->owner == self() ? JVMTI_ERROR_NONE : JVMTI_ERROR_NOT_MONITOR_OWNER;
}

void take(RawMonitor& monitor, size_t entries) VM_REQUIRES(stateLock) {
  Thread* thread = callerOrNull();
  for (;;) {
    if (thread != nullptr && (acquire(thread->safepoint.poll) & Thread::kSuspendRequest) != 0 &&
        !thread->defersSuspension()) {
      const port::UnlockGuard unlocked(stateLock);
      const RunningRegion blocksUntilResumed(*thread);
    } else if (monitor.owner != nullptr) {
      monitor.released.wait(stateLock);
    } else {
      break;
    }
  }
  pinToOwner(true);
  monitor.owner = self();
  monitor.entries = entries;
}

jvmtiError create(Environment& env, std::string_view /*name*/, jrawMonitorID& id) {
  const port::LockGuard guard(stateLock);
  if (monitors == nullptr) monitors = new Monitors;
  if (env.phase() == Phase::OnLoad && onLoadOwner == nullptr) onLoadOwner = self();
  auto monitor = std::make_shared<RawMonitor>();
  id = reinterpret_cast<jrawMonitorID>(monitor.get());
  monitors->emplace(id, std::move(monitor));
  return JVMTI_ERROR_NONE;
}

jvmtiError destroy(Environment& /*env*/, jrawMonitorID id) {
  const port::LockGuard guard(stateLock);
  const std::shared_ptr<RawMonitor> monitor = find(id);
  if (monitor == nullptr || monitor->owner != nullptr) JVMTI_TRY(checkOwned(monitor));
  monitor->release();
  monitors->erase(id);
  return JVMTI_ERROR_NONE;
}

jvmtiError enter(Environment& /*env*/, jrawMonitorID id) {
  const port::LockGuard guard(stateLock);
  const std::shared_ptr<RawMonitor> monitor = find(id);
  if (monitor == nullptr) return JVMTI_ERROR_INVALID_MONITOR;
  monitor->owner == self() ? static_cast<void>(++monitor->entries) : take(*monitor, 1);
  return JVMTI_ERROR_NONE;
}

jvmtiError leave(Environment& /*env*/, jrawMonitorID id) {
  const port::LockGuard guard(stateLock);
  const std::shared_ptr<RawMonitor> monitor = find(id);
  JVMTI_TRY(checkOwned(monitor));
  if (--monitor->entries == 0) monitor->release();
  return JVMTI_ERROR_NONE;
}

bool isToStop(const Thread& thread) { return (acquire(thread.safepoint.poll) & Thread::kStopRequest) != 0; }

// Returns whether an interrupt has ended the wait, and clears it. StopThread counts as one.
bool awaitNotification(Thread* thread, Waiter& waiter, int64_t deadline, bool wasToStop) {
  if (thread == nullptr) {
    waiter.parker.parkFor(deadline == kNoDeadline ? port::kForever
                                                  : std::max<int64_t>(deadline - port::monotonicNanos(), 0));
    return false;
  }
  const RunningRegion readingTheFlag(*thread);
  // Only Java code can throw the exception of an earlier stop, which must not cut short every wait until then.
  if (wasToStop) withdrawRequest(*thread, Thread::kStopRequest);
  blockUntil(*thread, deadline, [&] { return waiter.isNotified.load(); });
  const bool isNewlyStopped = isToStop(*thread);
  if (wasToStop) request(*thread, Thread::kStopRequest);
  if (!takeInterrupt(*thread)) return isNewlyStopped;
  known::Thread::interrupted.set(Ref<Object>(thread->currentThread), false);  // a virtual thread has a flag of its own
  return true;
}

jvmtiError wait(Environment& /*env*/, jrawMonitorID id, jlong millis) {
  const port::LockGuard guard(stateLock);
  const std::shared_ptr<RawMonitor> monitor = find(id);
  JVMTI_TRY(checkOwned(monitor));
  Thread* thread = callerOrNull();
  const bool wasToStop = thread != nullptr && isToStop(*thread);
  port::Parker ownParker;
  Waiter waiter{thread == nullptr ? ownParker : thread->blocking.parker};
  monitor->waiters.push_back(&waiter);
  const size_t entries = monitor->entries;
  monitor->release();
  bool wasInterrupted = false;
  {
    const port::UnlockGuard unlocked(stateLock);
    wasInterrupted =
        awaitNotification(thread, waiter, millis <= 0 ? kNoDeadline : deadlineAfterMillis(millis), wasToStop);
  }
  std::erase(monitor->waiters, &waiter);
  take(*monitor, entries);
  return wasInterrupted ? JVMTI_ERROR_INTERRUPT : JVMTI_ERROR_NONE;
}

template <bool WakesAll>
jvmtiError notify(Environment& /*env*/, jrawMonitorID id) {
  const port::LockGuard guard(stateLock);
  const std::shared_ptr<RawMonitor> monitor = find(id);
  JVMTI_TRY(checkOwned(monitor));
  while (!monitor->waiters.empty()) {
    monitor->waiters.front()->isNotified = true;
    monitor->waiters.front()->parker.unpark();
    monitor->waiters.pop_front();
    if (!WakesAll) break;
  }
  return JVMTI_ERROR_NONE;
}

}  // namespace

void adoptRawMonitorsOfOnLoad() {
  const port::LockGuard guard(stateLock);
  if (onLoadOwner == nullptr) return;
  for (const auto& [id, monitor] : *monitors) {
    if (monitor->owner == onLoadOwner) monitor->owner = self();
  }
}

void addRawMonitorFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, CreateRawMonitor, create, kOnLoadOrLive);
  JVMTI_ENTRY(registry, DestroyRawMonitor, destroy, kOnLoadOrLive);
  JVMTI_ENTRY(registry, RawMonitorEnter, enter, kAnyPhase);
  JVMTI_ENTRY(registry, RawMonitorExit, leave, kAnyPhase);
  JVMTI_ENTRY(registry, RawMonitorWait, wait, kAnyPhase);
  JVMTI_ENTRY(registry, RawMonitorNotify, notify<false>, kAnyPhase);
  JVMTI_ENTRY(registry, RawMonitorNotifyAll, notify<true>, kAnyPhase);
}

}  // namespace vm::jvmti
