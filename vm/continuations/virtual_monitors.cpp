#include "vm/continuations/virtual_monitors.h"

#include "vm/continuations/continuations.h"
#include "vm/runtime/tool_events.h"
#include "vm/threads/virtual_thread_object.h"

namespace vm {
namespace {

// In any other state, the JDK is already changing the thread's state itself.
bool mayUnmount(const Thread& thread) {
  return runningRelease.unmountsInMonitors && thread.carriesVirtualThread() &&
         thread.continuations.innermost->isVirtualThread && thread.currentThread != thread.javaThread &&
         virtualStateOf(Ref<Object>(thread.currentThread)) == VirtualState::Running && !thread.hasException();
}

// Locking cannot throw, so a thread whose frames find no room in the heap keeps its carrier.
bool tryToFreeze(Thread& thread) {
  tool_events::fire(tool_events::UnmountingForMonitor{thread});
  Result<Pinned> pinned = freeze(thread);
  thread.takeException();
  if (!pinned.failed() && pinned.value() == Pinned::No) return true;
  tool_events::fire(tool_events::MountedAfterMonitor{thread});
  return false;
}

}  // namespace

void blockOrUnmountToEnter(Thread& thread, Ref<Object> object) {
  HandleScope scope(thread);
  const Handle<Object> held = scope.hold(object);
  tool_events::fire(tool_events::MonitorEntering{thread, held});
  if (mayUnmount(thread) && tryToFreeze(thread)) leaveFrozen(thread, &beginVirtualEntry(thread, held));
  queueForMonitor(thread, held);
}

Result<> waitOrUnmount(Thread& thread, Handle<Object> object, int64_t millis) {
  TRY(beginWait(thread, object, millis));
  if (!mayUnmount(thread) || !tryToFreeze(thread)) return finishWait(thread, object, millis);
  prepareVirtualWait(Ref<Object>(thread.currentThread), millis);
  leaveFrozen(thread, &beginVirtualWait(thread, object));
}

}  // namespace vm
