// Continuations, on which the JDK builds virtual threads.
//
// A continuation runs on top of the frames of its carrier, the platform thread that entered it. To yield, it freezes:
// its frames are copied into the heap, and the carrier returns from the call that entered it. To go on, it thaws:
// a carrier, perhaps another one, copies the frames back and runs them.
//
// Where Java calls change tier, there are C++ frames between the Java frames. Those only pass a result on and own
// nothing, so a yield drops them with longjmp, and thawing makes new ones. Any other C++ frame, such as one that runs a
// class initialiser or a JNI function, pins the continuation: it cannot yield until that frame has returned.
#pragma once

#include <csetjmp>

#include "vm/model/result.h"
#include "vm/model/thread.h"

namespace vm {

// Why a continuation cannot yield.
enum class Pinned : uint8_t { No, CriticalSection, Upcall, StackNearlyFull, Monitor };

int32_t jdkNumberOf(Pinned pinned);  // for Continuation.pinnedReason; 0 if it is not pinned

// A call of Continuation.enterSpecial that is in progress, with what a yield to it must restore.
struct ContinuationEntry {
  Handle<Object> continuation;
  ContinuationEntry* outer;
  Frame* record;  // of that call, or a boundary if compiled code made it
  Object** handlesTop;
  jit::AbandonedFrame* newestAbandoned;
  uintptr_t nativeLimit;
  bool isVirtualThread;
  uint32_t pinCount = 0;  // of Continuation.pin
  // It has yielded because it failed to take a lock, and is not yet in the monitor's queue.
  volatile bool isAboutToQueue = false;
  std::jmp_buf yielded;
};

// Starts the continuation, or thaws it. Returns when it yields or ends.
Result<> enterContinuation(Thread& thread, Handle<Object> continuation, bool hasStarted, bool isVirtualThread);

// These four act on the thread's innermost continuation.
// Returns why it is pinned, as a number, or else 0 once it has yielded and been thawed again.
Result<int32_t> yieldContinuation(Thread& thread);
Pinned whyPinned(const Thread& thread);
// Copies the frames into the heap, unless they are pinned. If it has, call leaveFrozen before the next safepoint.
Result<Pinned> freeze(Thread& thread);
// The continuation thaws only once `waiter`, which may be null, has got its lock.
[[noreturn]] void leaveFrozen(Thread& thread, MonitorWaiter* waiter);

// Returns the innermost running continuation that has this ContinuationScope, or null.
const ContinuationEntry* entryOfScope(const Thread& thread, Ref<Object> scope);

}  // namespace vm
