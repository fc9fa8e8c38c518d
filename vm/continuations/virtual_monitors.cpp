#include "vm/continuations/virtual_monitors.h"

#include "vm/continuations/continuations.h"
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
  Result<Pinned> pinned = freeze(thread);
  thread.takeException();
  return !pinned.failed() && pinned.value() == Pinned::No;
}

}  // namespace

void blockOrUnmountToEnter(Thread& thread, Ref<Object> object) {
  HandleScope scope(thread);
  const Handle<Object> held = scope.hold(object);
  if (mayUnmount(thread) && tryToFreeze(thread)) leaveFrozen(thread, &beginVirtualEntry(thread, held));
  blockToEnterMonitor(thread, held);
}

Result<> waitOrUnmount(Thread& thread, Handle<Object> object, int64_t millis) {
  TRY(checkMayWait(thread, object, millis));
  if (!mayUnmount(thread) || !tryToFreeze(thread)) return waitOnMonitor(thread, object, millis);
  prepareVirtualWait(Ref<Object>(thread.currentThread), millis);
  leaveFrozen(thread, &beginVirtualWait(thread, object));
}

}  // namespace vm
