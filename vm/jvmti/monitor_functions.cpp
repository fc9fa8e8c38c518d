// The functions that say which Java monitors a thread owns or waits for, and which threads use a monitor.
#include <algorithm>

#include "vm/jvmti/compiler_restrictions.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/thread_view.h"
#include "vm/model/thread_list.h"
#include "vm/model/unframed_locks.h"
#include "vm/threads/lock_visibility.h"
#include "vm/threads/monitors.h"

namespace vm::jvmti {
namespace {

// Before version 23 of the specification, a thread in Object.wait also counted as waiting to own the monitor.
bool countsWaitAsContention() {
  return runningVersion() < (JVMTI_VERSION_INTERFACE_JVMTI | 23 << JVMTI_VERSION_SHIFT_MAJOR);
}

void stopElidingLocks(Thread* thread) { restrictCompiler(thread, areOwnedLocksVisible); }

struct OwnedMonitor {
  Object* object;
  jint depth;  // -1 if JNI has entered it
};

// Each monitor is listed once, with the newest frame that has entered it.
std::vector<OwnedMonitor> monitorsOwnedBy(const ThreadView& view) {
  std::vector<OwnedMonitor> owned;
  const MonitorWaiter* waiter = view.waiter();
  const Monitor* awaited = waiter == nullptr              ? nullptr
                           : waiter->blockedOn != nullptr ? waiter->blockedOn
                                                          : waiter->waitingOn;
  const uint16_t lockId = view.runner() == nullptr ? kUnmountedLockId : view.runner()->lockId;
  auto add = [&](Object* object, jint depth) {
    // A frame also lists a lock that it is waiting for.
    const bool isOwned = object->lockOwner == lockId && (awaited == nullptr || awaited->object != object);
    if (isOwned && std::ranges::count(owned, object, &OwnedMonitor::object) == 0) owned.push_back({object, depth});
  };
  jint depth = 0;
  for (FrameCursor frame = view.frames(); frame; frame.next(), ++depth) {
    for (Object* object : frame.monitors()) add(object, depth);
  }
  if (view.runner() == nullptr || waiter == nullptr) return owned;
  const LockingPart& locking = view.runner()->locking;
  if (locking.justEntered != nullptr) add(*locking.justEntered, 0);
  if (locking.unframedLocks != nullptr) {
    for (Object* object : locking.unframedLocks->objectsOf(UnframedLocks::kByJni)) add(object, -1);
  }
  return owned;
}

jvmtiError getOwnedMonitors(Call& call, ThreadOrCurrent target, jint& count, jobject*& monitors) {
  return inspectThread(call.thread, target, [&](const ThreadView& view) {
    std::vector<Object*> objects;
    for (const OwnedMonitor& owned : monitorsOwnedBy(view)) objects.push_back(owned.object);
    call.giveLocals(count, monitors, objects);
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError getOwnedMonitorDepths(Call& call, ThreadOrCurrent target, jint& count,
                                 jvmtiMonitorStackDepthInfo*& monitors) {
  return inspectThread(call.thread, target, [&](const ThreadView& view) {
    const std::vector<OwnedMonitor> owned = monitorsOwnedBy(view);
    count = static_cast<jint>(owned.size());
    monitors = allocateArray<jvmtiMonitorStackDepthInfo>(owned.size());
    for (size_t i = 0; i < owned.size(); ++i) {
      monitors[i].stack_depth = owned[i].depth;
      call.giveLocal(monitors[i].monitor, Ref<Object>(owned[i].object));
    }
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError getContendedMonitor(Call& call, ThreadOrCurrent target, jobject& result) {
  return inspectThread(call.thread, target, [&](const ThreadView& view) {
    const MonitorWaiter* waiter = view.waiter();
    const Monitor* monitor = waiter == nullptr ? nullptr : waiter->blockedOn;
    if (waiter != nullptr && monitor == nullptr && countsWaitAsContention()) monitor = waiter->waitingOn;
    call.giveLocal(result, Ref<Object>(monitor == nullptr ? nullptr : monitor->object));
    return JVMTI_ERROR_NONE;
  });
}

// The specification leaves virtual threads out of this function's results.
jvmtiError getMonitorUsage(Call& call, Handle<Object> object, jvmtiMonitorUsage& usage) {
  const StoppedWorld stopped(call.thread);
  const Monitor* monitor = findMonitor(object);
  usage = {};
  const Thread* owner = threadWithLockId(object->lockOwner);
  auto isOwnedByVirtualThread = [&] {
    const std::vector<OwnedMonitor> owned = monitorsOwnedBy(ThreadView(Ref<Object>(owner->currentThread)));
    return std::ranges::count(owned, object.get().get(), &OwnedMonitor::object) != 0;
  };
  if (owner != nullptr && (owner->currentThread == owner->javaThread || !isOwnedByVirtualThread())) {
    call.giveLocal(usage.owner, Ref<Object>(owner->javaThread));
    usage.entry_count =
        static_cast<jint>(1 + object->lockRecursions + (monitor == nullptr ? 0 : monitor->extraRecursions));
  }
  std::vector<Object*> entering;
  std::vector<Object*> waiting;
  // A thread that has been woken to take the lock is in no queue, so the threads are asked instead.
  auto addThreadsIf = [&](std::vector<Object*>& list, FunctionRef<bool(const MonitorWaiter&)> matches) {
    forEachThread([&](const Thread& thread) {
      if (thread.currentThread == thread.javaThread && matches(thread.locking)) list.push_back(thread.javaThread);
    });
  };
  if (monitor != nullptr) {
    addThreadsIf(entering, [&](const MonitorWaiter& waiter) { return waiter.blockedOn == monitor; });
    for (const MonitorWaiter* queued = monitor->waiting.first; queued != nullptr; queued = queued->nextInMonitor)
      addThreadsIf(waiting, [&](const MonitorWaiter& waiter) { return &waiter == queued; });
  }
  if (countsWaitAsContention()) entering.insert(entering.end(), waiting.begin(), waiting.end());
  call.giveLocals(usage.waiter_count, usage.waiters, entering);
  call.giveLocals(usage.notify_waiter_count, usage.notify_waiters, waiting);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addMonitorFunctions(Registry& registry) {
  using enum Capability;
  for (const Capability each : {GetOwnedMonitorInfo, GetOwnedMonitorStackDepthInfo})
    registry.offer(each, {.onFirstAcquired = stopElidingLocks});
  for (const Capability each : {GetCurrentContendedMonitor, GetMonitorInfo}) registry.offer(each);
  JVMTI_ENTRY(registry, GetOwnedMonitorInfo, getOwnedMonitors, kLive, GetOwnedMonitorInfo);
  JVMTI_ENTRY(registry, GetOwnedMonitorStackDepthInfo, getOwnedMonitorDepths, kLive, GetOwnedMonitorStackDepthInfo);
  JVMTI_ENTRY(registry, GetCurrentContendedMonitor, getContendedMonitor, kLive, GetCurrentContendedMonitor);
  JVMTI_ENTRY(registry, GetObjectMonitorUsage, getMonitorUsage, kLive, GetMonitorInfo);
}

}  // namespace vm::jvmti
