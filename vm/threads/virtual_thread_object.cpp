#include "vm/threads/virtual_thread_object.h"

namespace vm {
namespace {

namespace Virtual = known::VirtualThread;

constinit Object* firstToUnblock = nullptr;
constinit port::Parker unblockerParker;

bool changeState(Ref<Object> virtualThread, VirtualState from, VirtualState to) {
  return compareAndSet(virtualThread->at<int32_t>(Virtual::state.offset()), static_cast<int32_t>(from),
                       static_cast<int32_t>(to));
}

}  // namespace

void setVirtualState(Ref<Object> virtualThread, VirtualState state) {
  Virtual::state.set(virtualThread, static_cast<int32_t>(state));
}

JavaStatus statusOfVirtualThread(Ref<Object> virtualThread) {
  switch (virtualStateOf(virtualThread)) {
    case VirtualState::New:
      return JavaStatus::New;
    case VirtualState::Parked:
    case VirtualState::Pinned:
      return JavaStatus::Parked;
    case VirtualState::TimedParked:
    case VirtualState::TimedPinned:
      return JavaStatus::TimedParked;
    case VirtualState::Blocking:
    case VirtualState::Blocked:
      return JavaStatus::Blocked;
    case VirtualState::Wait:
      return JavaStatus::Waiting;
    case VirtualState::TimedWait:
      return JavaStatus::TimedWaiting;
    case VirtualState::Terminated:
      return JavaStatus::Terminated;
    default: {
      const Ref<Object> carrier = Virtual::carrierThread.get(virtualThread);
      return carrier ? platform_thread::kStatus.get(carrier) : JavaStatus::Runnable;
    }
  }
}

void prepareVirtualWait(Ref<Object> virtualThread, int64_t millis) {
  Virtual::notified.set(virtualThread, false);
  Virtual::timeout.set(virtualThread, millis);
  setVirtualState(virtualThread, millis == 0 ? VirtualState::Waiting : VirtualState::TimedWaiting);
}

// The thread may not have reached its waiting state yet. The JDK then sees `notified`, and changes the state itself.
void markVirtualNotified(Ref<Object> virtualThread) {
  Virtual::notified.set(virtualThread, true);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (!changeState(virtualThread, VirtualState::Wait, VirtualState::Blocked))
    changeState(virtualThread, VirtualState::TimedWait, VirtualState::Blocked);
}

void unblockVirtualThread(Ref<Object> virtualThread) {
  if (!compareAndSet(virtualThread->at<bool>(Virtual::onWaitingList.offset()), false, true)) return;
  Object* first = nullptr;
  do {
    first = acquire(firstToUnblock);
    Virtual::next.set(virtualThread, Ref<Object>(first));
  } while (!compareAndSet(firstToUnblock, first, virtualThread.get()));
  if (first == nullptr) unblockerParker.unpark();
}

Ref<Object> awaitThreadsToUnblock(Thread& unblocker) {
  for (;;) {
    if (Object* first = __atomic_exchange_n(&firstToUnblock, nullptr, __ATOMIC_SEQ_CST)) return Ref<Object>(first);
    const SafeRegion safe(unblocker);
    unblockerParker.park();
  }
}

Object*& threadsToUnblock() { return firstToUnblock; }

}  // namespace vm
