// Unwinds interpreter frames for an exception, and builds interpreter frames for deoptimisation.
#include "vm/interpreter/frames.h"

#include <algorithm>
#include <vector>

#include "port/check.h"
#include "vm/interpreter/decoder.h"
#include "vm/interpreter/interpreter.h"
#include "vm/interpreter/probes.h"
#include "vm/linking/resolution.h"
#include "vm/model/unframed_locks.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/stack/interpreted_frame.h"
#include "vm/threads/monitors.h"

namespace vm {
namespace {

Exit leaveInterpreter(const Instruction* /*ip*/, Slot* fp, Thread& /*thread*/) { return fp[0].bits; }

// Looks for a handler in this frame. If there is one, this puts the exception on the operand stack and returns the
// handler's first instruction. Otherwise it returns null.
const Instruction* catchIn(Thread& thread, const Frame& frame) {
  Method& method = *frame.method;
  if (method.handlerCount == 0) return nullptr;
  Slot* stack = operandStackOf(frame);
  // findHandler may collect. The boundary hides the operand stack from the collector, because a callee may have
  // overwritten its arguments there, so that they no longer match this frame's map.
  Boundary boundary(thread, stack);
  int handler = findHandler(thread, method, frame.ip->bci);
  if (handler < 0) return nullptr;
  fireExceptionCaught(thread, thread.pendingException, method, handler);
  *stack = Slot::of(thread.takeException().get());
  return codeOf(frame).at(handler);
}

// Replaces the pending exception with an IllegalMonitorStateException (JVMS 2.11.10). A ThreadDeath is not replaced,
// because it must still stop the thread.
[[gnu::cold]] void raiseUnbalancedLocking(Thread& thread, const Frame& frame) {
  constexpr ErrorType kThreadDeath{ClassId::ThreadDeath};
  if (pendingIs(thread, errors::kIllegalMonitorState) || pendingIs(thread, kThreadDeath)) return;
  Boundary boundary(thread, operandStackOf(frame));
  raiseWithCause(thread, errors::kIllegalMonitorState, "an exception leaves a method whose locking is not balanced");
}

[[gnu::noinline]] const Instruction* unwindToHandler(Thread& thread) {
  for (; thread.stack.frame->method != nullptr; ++thread.stack.frame) {
    if (hasInterest(thread, interest::kUnwinding)) {
      if (const Instruction* ending = probeThrow(thread)) return ending;
    }
    if (const Instruction* handler = catchIn(thread, *thread.stack.frame)) {
      if (hasInterest(thread, interest::kCatch)) probeCatch(thread, handler);
      return handler;
    }
    if (hasInterest(thread, interest::kUnwinding)) {
      if (const Instruction* ending = probeUnwoundFrame(thread)) return ending;
    }
    if (thread.stack.frame->method->isWatched) fireMethodExited(thread, *thread.stack.frame->method, true);
    if (!releaseLocksOf(thread, *thread.stack.frame)) raiseUnbalancedLocking(thread, *thread.stack.frame);
  }
  return nullptr;
}

// Creating the exception may collect, so a boundary hides the operand stack. A call that was inlined (see withoutFrame
// in calls.cpp) has not copied its receiver to the slot where the frame's map expects it.
[[gnu::noinline]] void raiseNullPointerWithoutStack(Thread& thread, Slot* fp) {
  const Method& method = *thread.stack.frame->method;
  Boundary boundary(thread, fp + method.maxLocals + method.decoded->monitorSlots);
  raiseNullPointer(thread);
}

// Pushes an interpreter frame whose ip is the instruction for the state's bci.
Frame& pushState(Thread& thread, const ExecutionState& state, Slot* slots) {
  Method& method = *state.method;
  const DecodedMethod& code = plainCodeOf(method);
  VM_CHECK(hasRoomFor(method, slots, thread.stack.frame, 0));  // see kDeoptimizationReserve
  Slot* stack = slots + method.maxLocals + code.monitorSlots;
  std::fill(slots, slots + (method.frameBytes - kFrameMargin) / sizeof(Slot), Slot{});
  std::copy(state.locals.begin(), state.locals.end(), slots);
  std::copy(state.monitors.begin(), state.monitors.end(), slots + method.maxLocals);
  std::copy(state.stack.begin(), state.stack.end(), stack);
  return *--thread.stack.frame = {code.at(state.bci), slots, &method, 0};
}

}  // namespace

const Instruction Boundary::callAndLeave[2][2] = {
    {{.x = static_cast<uint32_t>(BoundaryKind::Upcall)}, {lowAddress(leaveInterpreter)}},
    {{.x = static_cast<uint32_t>(BoundaryKind::TierChange)}, {lowAddress(leaveInterpreter)}}};

bool releaseLocksOf(Thread& thread, const Frame& frame) {
  const std::span<const Slot> monitors = monitorsOf(frame);
  bool isBalanced = monitors.size() == (frame.method->access.isSynchronized() ? 1 : 0);
  for (Slot monitor : monitors) isBalanced &= releaseMonitor(thread, Ref<Object>(monitor.object()));
  if (thread.locking.unframedLocks == nullptr || !thread.locking.unframedLocks->hasAnyOf(&frame)) return isBalanced;
  releaseUnframedLocks(thread, &frame);
  return false;
}

Exit unwind(Thread& thread) {
  const Instruction* handler = unwindToHandler(thread);
  return handler == nullptr ? 0 : jumpTo(handler, thread.stack.frame->slots, thread);
}

Exit throwNullPointer(const Instruction* ip, Slot* fp, Thread& thread) {
  thread.stack.frame->ip = ip;
  raiseNullPointerWithoutStack(thread, fp);
  return unwind(thread);
}

int findHandler(Thread& thread, Method& method, int bci) {
  for (const ExceptionHandler& handler : method.handlers()) {
    if (!handler.covers(bci)) continue;
    if (handler.typeIndex == 0) return handler.handler;
    Class* caught = peekClass(method.version(), handler.typeIndex);
    if (caught == nullptr) {
      HandleScope scope(thread);
      Handle<Object> exception = scope.hold(thread.takeException());
      caught = resolveClass(thread, method.version(), handler.typeIndex).value();
      if (caught == nullptr) continue;  // with the new exception
      thread.raise(exception);
    }
    if (thread.pendingException->type().isSubtypeOf(*caught)) return handler.handler;
  }
  return -1;
}

void pushFrames(Thread& thread, std::span<const ExecutionState> states) {
  Slot* slots = thread.stack.frame->slots;
  // Every frame but the last is in a call. The call's operand b is the slot of its arguments, where the next frame
  // begins.
  for (const ExecutionState& state : states) {
    Frame& frame = pushState(thread, state, slots);
    if (&state == &states.back()) break;
    frame.ip = codeOf(frame).callAt(state.bci);
    slots += frame.ip->b;
  }
}

Slot resumeInInterpreter(Thread& thread, Resumption how, Slot result) {
  const Instruction* ip = thread.stack.frame->ip;
  Slot* fp = thread.stack.frame->slots;
  if (how == Resumption::Throw) return {runToExit(unwind(thread), thread)};
  if (how == Resumption::Execute) return {runToExit(jumpTo(ip, fp, thread), thread)};
  if (ip->handler() == probeHandler()) ++ip;
  fp[ip->a] = result;
  return {runToExit(next(ip, fp, thread), thread)};
}

}  // namespace vm
