// The VM's half of the protocol by which java.lang.VirtualThread blocks on a monitor.
//
// The VM sets the state to Blocking or Waiting and yields, and the JDK then finishes the change of state. To wake the
// thread, the VM puts it on a list. A Java thread, the "unblocker", takes that list and schedules the threads on it,
// because the code that releases a lock cannot call Java code.
#pragma once

#include "vm/known/known.h"
#include "vm/threads/thread_object.h"

namespace vm {

// The values of VirtualThread.state that the VM sets or tests.
enum class VirtualState : int32_t {
  New = 0,
  Running = 2,
  Parked = 4,
  Pinned = 5,
  TimedParked = 7,
  TimedPinned = 8,
  Blocking = 12,
  Blocked = 13,
  Waiting = 15,
  Wait = 16,
  TimedWaiting = 17,
  TimedWait = 18,
  Terminated = 99,
};

inline VirtualState virtualStateOf(Ref<Object> virtualThread) {
  constexpr int32_t kSuspendedBit = 0x100;  // set while another thread reads its stack
  return static_cast<VirtualState>(known::VirtualThread::state.get(virtualThread) & ~kSuspendedBit);
}
void setVirtualState(Ref<Object> virtualThread, VirtualState state);
JavaStatus statusOfVirtualThread(Ref<Object> virtualThread);

// For Object.wait and Object.notify. The caller holds the lock.
void prepareVirtualWait(Ref<Object> virtualThread, int64_t millis);
void markVirtualNotified(Ref<Object> virtualThread);

void unblockVirtualThread(Ref<Object> virtualThread);  // never reaches a safepoint
Ref<Object> awaitThreadsToUnblock(Thread& unblocker);  // linked through VirtualThread.next
Object*& threadsToUnblock();                           // a root

}  // namespace vm
