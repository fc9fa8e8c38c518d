#include "vm/continuations/continuations.h"

#include "vm/continuations/stack_chunk.h"
#include "vm/continuations/thaw.h"
#include "vm/model/thread_list.h"
#include "vm/model/unframed_locks.h"
#include "vm/model/vm.h"
#include "vm/probes/debugged_thread.h"
#include "vm/probes/interests.h"
#include "vm/runtime/code_changes.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/tool_events.h"
#include "vm/threads/monitors.h"
#include "vm/threads/virtual_thread_object.h"

namespace vm {
namespace {

// The next carrier may have more frames of its own than this one, for example while they are deoptimised.
constexpr size_t kStackForDeeperCarrier = size_t{64} << 10;

thread_local StackImageWriter ownWriter;

Pinned measure(const Thread& thread, const ContinuationEntry& entry, StackImageWriter& writer) {
  if (entry.pinCount > 0) return Pinned::CriticalSection;
  if (thread.locking.unframedLocks != nullptr && !thread.locking.unframedLocks->isEmpty()) return Pinned::Monitor;
  // A deoptimised frame near the end of the stack may have moved the limit, and must move it back.
  if (thread.stack.nativeLimit != entry.nativeLimit) return Pinned::StackNearlyFull;
  if (!writer.measure(thread, *entry.record)) return Pinned::Upcall;
  if (!writer.locks.empty() && !(entry.isVirtualThread && runningRelease.unmountsInMonitors)) return Pinned::Monitor;
  const bool canThaw =
      hasRoomToThaw(thread, *entry.record, reinterpret_cast<uintptr_t>(&entry), writer.header, kStackForDeeperCarrier);
  return canThaw ? Pinned::No : Pinned::StackNearlyFull;
}

// Tells agents that a virtual thread has got the lock for which it unmounted. Its frames are still in the heap, because
// compiled code that is thawed in the middle of locking goes on at once. Returns the object, which may have moved.
Ref<Object> reportEntry(Thread& thread, const VirtualEntry& entered) {
  HandleScope scope(thread);
  const Handle<Object> object = scope.hold(entered.object);
  const bool hasTimedOut = entered.wasNotNotified && !known::Thread::interrupted.get(objectOf(thread));
  tool_events::fire(tool_events::MountedAfterMonitor{thread});
  if (entered.wasInWait)
    tool_events::fire(tool_events::MonitorWaited{thread, object, hasTimedOut});
  else
    tool_events::fire(tool_events::MonitorEntered{thread, object});
  return object;
}

// Does nothing if the continuation has to go on waiting for a monitor.
[[gnu::noinline]] void resume(Thread& thread, const ContinuationEntry& entry) {
  StackImage::Header& header = StackChunk(entry.continuation).image().header();
  if (!hasRoomToThaw(thread, *entry.record, reinterpret_cast<uintptr_t>(&entry), header, 0)) {
    raiseStackOverflow(thread);
    return;
  }
  VirtualEntry entered;
  if (auto* waiter = static_cast<VirtualWaiter*>(header.waiter)) {
    entered = enterAsVirtual(thread, *waiter);
    if (!entered.object) return setVirtualState(Ref<Object>(thread.currentThread), VirtualState::Blocking);
    header.waiter = nullptr;
    entered.object = reportEntry(thread, entered);
  }
  const StackChunk chunk(entry.continuation);
  const StackImage image = chunk.image();
  chunk.passLocks(kUnmountedLockId, thread.lockId);
  chunk.takeFrames();
  // Continuation.doYield returns 0, and an instruction that locks an object stores the object in the frame. The result
  // of Object.wait is not used.
  thaw(thread, image, [&]() -> Slot {
    if (entered.wasNotNotified && takeInterrupt(thread)) return raise(thread, errors::kInterrupted), Slot{};
    return toSlot(entered.object);
  });
}

// JDK 21 makes a virtual thread the current thread only inside its continuation. But one of the thread's own methods
// enters that, and a debuggable VM keeps the receiver of every frame.
int64_t idOfEnteringThread(const Thread& thread) {
  Ref<Object> entering(thread.currentThread);
  for (FrameCursor frame(thread); frame && !known::VirtualThread::klass.isInstance(entering); frame.next()) {
    if (known::VirtualThread::klass.is(*frame.method().holder) && !frame.method().access.isStatic())
      entering = Ref<Object>(frame.local(0).object());
  }
  return known::Thread::tid.get(entering);
}

// A thread that is stepping runs no compiled code, so its frozen frames must deoptimise as they thaw.
[[gnu::cold]] void invalidateFrozenCode(Thread& thread, Handle<Object> continuation) {
  OutdatedCode outdated;
  const std::unique_ptr<StackImageView> frozen = StackChunk(continuation).view();
  outdated.addAll(FrameCursor(frozen->thread()));
  outdated.invalidate(thread);
}

}  // namespace

Result<> enterContinuation(Thread& thread, Handle<Object> continuation, bool hasStarted, bool isVirtualThread) {
  ContinuationPart& part = thread.continuations;
  ContinuationEntry entry;  // NOLINT(cppcoreguidelines-pro-type-member-init): clearing the jmp_buf would be slow
  entry.continuation = continuation;
  entry.outer = std::exchange(part.innermost, &entry);
  entry.record = thread.stack.frame;
  entry.handlesTop = thread.handles.top;
  entry.newestAbandoned = thread.compiler.newestAbandoned;
  entry.nativeLimit = thread.stack.nativeLimit;
  entry.isVirtualThread = isVirtualThread;
  if (isVirtualThread) part.virtualBase = entry.record;
  if (theVm.settings.isDebuggable && entry.isVirtualThread) switchDebuggedThread(thread, idOfEnteringThread(thread));
  if (hasStarted && hasInterest(thread, interest::kEveryBytecode)) invalidateFrozenCode(thread, continuation);
  // No local variable changes after this, so all keep their values across the longjmp.
  if (_setjmp(entry.yielded) != 0) {
    if (entry.isAboutToQueue) resume(thread, entry);
  } else if (hasStarted) {
    resume(thread, entry);
  } else {
    static_cast<void>(known::Continuation::enter.call(thread, entry.continuation, false));
  }
  if (isVirtualThread) part.virtualBase = nullptr;
  if (theVm.settings.isDebuggable && entry.isVirtualThread)
    switchDebuggedThread(thread, known::Thread::tid.get(objectOf(thread)));
  if (hasInterest(thread, interest::kFramePop)) dropFramePopsAboveNewest(thread);
  part.innermost = entry.outer;
  return thread.hasException() ? Result<>(Thrown{}) : Result<>();
}

int32_t jdkNumberOf(Pinned pinned) {
  enum JdkReason : uint8_t { None = 0, CriticalSection = 2, Native = 3, Monitor = 4 };
  switch (pinned) {
    case Pinned::No:
      return None;
    case Pinned::CriticalSection:
      return CriticalSection;
    case Pinned::Monitor:
      return Monitor;
    default:
      return Native;
  }
}

Pinned whyPinned(const Thread& thread) { return measure(thread, *thread.continuations.innermost, ownWriter); }

Result<Pinned> freeze(Thread& thread) {
  const ContinuationEntry& entry = *thread.continuations.innermost;
  const HandleScope scope(thread);
  for (StackImageWriter& writer = ownWriter;;) {
    const Pinned pinned = measure(thread, entry, writer);
    if (pinned != Pinned::No || StackChunk(entry.continuation).tryStore(writer)) return pinned;
    TRY(StackChunk::makeRoom(thread, entry.continuation, writer));
  }
}

void leaveFrozen(Thread& thread, MonitorWaiter* waiter) {
  ContinuationEntry& entry = *thread.continuations.innermost;
  const StackChunk chunk(entry.continuation);
  chunk.image().header().waiter = waiter;
  entry.isAboutToQueue = waiter != nullptr && static_cast<VirtualWaiter*>(waiter)->isNew;
  chunk.passLocks(thread.lockId, kUnmountedLockId);
  thread.stack.exitSp = 0;
  thread.stack.frame = entry.record;
  thread.handles.top = entry.handlesTop;
  thread.compiler.newestAbandoned = entry.newestAbandoned;
  _longjmp(entry.yielded, 1);
}

Result<int32_t> yieldContinuation(Thread& thread) {
  const Pinned pinned = TRY(freeze(thread));
  if (pinned == Pinned::No) leaveFrozen(thread, nullptr);
  return jdkNumberOf(pinned);
}

const ContinuationEntry* entryOfScope(const Thread& thread, Ref<Object> scope) {
  const ContinuationEntry* entry = thread.continuations.innermost;
  while (entry != nullptr && known::Continuation::scope.get(entry->continuation) != scope) entry = entry->outer;
  return entry;
}

}  // namespace vm
