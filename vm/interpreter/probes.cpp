#include "vm/interpreter/probes.h"

#include <algorithm>

#include "hooks/hooks.h"
#include "vm/analysis/control_flow.h"
#include "vm/interpreter/frames.h"
#include "vm/interpreter/handlers.h"
#include "vm/linking/resolution.h"
#include "vm/model/vm.h"
#include "vm/probes/debugged_thread.h"
#include "vm/runtime/execution_events.h"
#include "vm/threads/thread_object.h"
#include "vm/upcalls/compiler.h"

namespace vm {
namespace {

using hooks::Hooks;

// Takes the pending exception off the thread for as long as listeners run.
class ExceptionAside {
 public:
  explicit ExceptionAside(Thread& thread)
      : thread_(thread),
        scope_(thread),
        exception_(thread.hold(thread.takeException())),
        wasUnreported_(thread.debugging.hasUnreportedThrow) {}
  ~ExceptionAside() {
    thread_.raise(exception_);
    thread_.debugging.hasUnreportedThrow = wasUnreported_;
  }
  ExceptionAside(const ExceptionAside&) = delete;
  ExceptionAside& operator=(const ExceptionAside&) = delete;

  [[nodiscard]] Handle<Object> exception() const { return exception_; }

 private:
  Thread& thread_;
  HandleScope scope_;
  Handle<Object> exception_;
  bool wasUnreported_;
};

// Removes a request to hear of the end of the newest frame, and returns its requester. Null if there is none.
void* takeFramePopRequest(const ProbePlace& place) {
  Thread& thread = *place.thread;
  if (!hasInterest(thread, interest::kFramePop)) return nullptr;
  std::vector<DebuggedThread::FramePop>& requests = thread.debugging.state->framePops;
  // Counting the frames is slow, so first see whether there is a request for the method.
  if (std::ranges::count(requests, &place.body->identity(), &DebuggedThread::FramePop::identity) == 0) return nullptr;
  const auto found = std::ranges::find(requests, heightOfNewest(thread), &DebuggedThread::FramePop::height);
  if (found == requests.end()) return nullptr;
  void* requester = found->requester;
  requests.erase(found);
  refreshInterests(thread);
  return requester;
}

bool isActionDue(const Thread& thread) {
  return hasInterest(thread, interest::kFrameAction) &&
         thread.debugging.state->action->height == heightOfNewest(thread);
}

std::unique_ptr<FrameAction> takeAction(Thread& thread) {
  std::unique_ptr<FrameAction> action = std::move(thread.debugging.state->action);
  refreshInterests(thread);
  return action;
}

// A listener may still keep the frame from ending in this way, by asking for an action.
void fireExit(const ProbePlace& place, bool isByException, const HeldValue& result) {
  if (hasInterest(*place.thread, interest::kMethodExit)) Hooks::fire(FrameExiting{place, isByException, result});
  if (isActionDue(*place.thread)) return;
  while (void* requester = takeFramePopRequest(place))
    Hooks::fire(RequestedFramePopping{place, isByException, requester});
}

// The frame's operand stack may not match its map, so a boundary hides it from the collector, as in catchIn.
void fireAbruptExit(Thread& thread, bool isByException, const HeldValue& result) {
  const ProbePlace place = placeOf(thread);
  const Boundary hidesOperands(thread, operandStackOf(*thread.stack.frame));
  fireExit(place, isByException, result);
}

// The call will be made again with the arguments as they are now. Bytecode may have put a value of another kind in an
// argument's slot, and such an argument becomes zero.
void saveArguments(const Frame& frame, FrameAction& action) {
  const Method& body = *frame.method;
  const std::vector<bool> isReference = referenceSlotsAt(body, ControlFlow(body), frame.ip->bci);
  auto save = [&](Type type) {
    const size_t slot = action.values.size();
    const bool fits = isReference[slot] == (type == Type::Reference);
    action.values.push_back(HeldValue::of(action.handles, type, fits ? frame.slots[slot] : Slot{}));
    if (slotsOf(type) == 2) action.values.emplace_back();
  };
  if (!body.access.isStatic()) save(Type::Reference);
  for (const std::string_view parameter : Parameters(body.descriptor->text())) save(typeOf(parameter));
}

// A frame that is popped returns zero like any other, so its caller may be of any tier. The caller's next probe then
// goes back to the call.
[[gnu::noinline]] Slot endFrameEarly(Thread& thread) {
  const Frame& frame = *thread.stack.frame;
  std::unique_ptr<FrameAction> action = takeAction(thread);
  thread.debugging.lastStep = nullptr;  // in a recursion, the caller goes on at the same probe
  if (action->kind == FrameAction::Kind::Return) {
    fireAbruptExit(thread, false, action->values[0]);
    if (isActionDue(thread)) return endFrameEarly(thread);
    if (frame.method->isWatched) fireMethodExited(thread, *frame.method, false);
    releaseLocksOf(thread, frame);
    return action->values[0].slot();
  }
  while (takeFramePopRequest(placeOf(thread)) != nullptr) continue;
  saveArguments(frame, *action);
  action->kind = FrameAction::Kind::RepeatCall;
  --action->height;
  thread.debugging.state->action = std::move(action);
  refreshInterests(thread);
  if (frame.method->isWatched) fireMethodExited(thread, *frame.method, false);
  releaseLocksOf(thread, frame);
  return {};
}

Exit leaveEarly(const Instruction* /*ip*/, Slot* /*fp*/, Thread& thread) {
  return leaveFrame(thread, endFrameEarly(thread));
}

const Instruction kLeaveEarly{lowAddress(leaveEarly)};

// Returns the instruction that carries out the action of the newest frame, which stands at `probe`.
const Instruction* startAction(Thread& thread, const Instruction* probe, Slot* fp) {
  if (thread.debugging.state->action->kind != FrameAction::Kind::RepeatCall) return &kLeaveEarly;
  thread.debugging.lastStep = nullptr;
  const Instruction* call = probe - 1;
  std::ranges::transform(takeAction(thread)->values, fp + call->b, &HeldValue::slot);
  return call - 1;
}

const Instruction* actInPlaceOfException(Thread& thread) {
  if (!hasInterest(thread, interest::kFrameAction)) return nullptr;
  const FrameAction& action = *thread.debugging.state->action;
  const size_t height = heightOfNewest(thread);
  if (action.height < height) return nullptr;
  // The exception has overtaken the action: its frame never began, or its call is not to be repeated after all.
  if (action.height > height || action.kind == FrameAction::Kind::RepeatCall) {
    takeAction(thread);
    return nullptr;
  }
  thread.takeException();
  return &kLeaveEarly;
}

// Compiled code for a loop that keeps meeting a breakpoint or a watch would only deoptimise again.
void postponeLoopReplacement(Method& body) {
  if (theVm.compiler != nullptr) body.loopCountdown = theVm.compiler->thresholds().iterations;
}

void fireFieldUse(Thread& thread, const Instruction* probe, const Slot* fp) {
  Method& body = *thread.stack.frame->method;
  const Op op = Bytecode(body.code(), probe->bci).op();
  const Field* field = peekField(body, probe->bci);
  if (field == nullptr) field = withoutSteps(thread, [&] { return resolveField(thread, body, probe->bci); }).value();
  if (field == nullptr) return;
  const bool isWrite = op == Op::Putfield || op == Op::Putstatic;
  if (!(isWrite ? field->isWriteWatched : field->isReadWatched)) return;
  postponeLoopReplacement(body);
  const HandleScope scope(thread);
  const Slot* value = fp + probe->b - (isWrite ? slotsOf(field->type) : 0);
  const Handle<Object> holder = thread.hold(Ref<Object>(field->access.isStatic() ? nullptr : value[-1].object()));
  if (!field->access.isStatic() && !holder) return;
  Hooks::fire(WatchedFieldUsed{placeOf(thread), field, holder,
                               isWrite ? HeldValue::of(thread, field->type, *value) : HeldValue()});
}

void fireReturn(Thread& thread, const Instruction* probe, const Slot* fp) {
  const Type type = thread.stack.frame->method->returnType;
  const HandleScope scope(thread);
  fireExit(placeOf(thread), false,
           type == Type::Void ? HeldValue() : HeldValue::of(thread, type, fp[probe->b - slotsOf(type)]));
}

// Fires the probe's events in the order that JVMTI gives them. A listener may add interests and breakpoints, or ask for
// an action, so each is tested only when its turn comes. Returns where to go on, or null to throw.
[[gnu::noinline]] const Instruction* serveProbe(const Instruction* probe, Slot* fp, Thread& thread) {
  thread.stack.frame->ip = probe;
  auto isDue = [&](uint32_t interests) {
    return hasInterest(thread, acquire(probe->x) & interests) && !isActionDue(thread);
  };
  if (isDue(interest::kMethodEntry)) Hooks::fire(FrameEntered{placeOf(thread)});
  if (isDue(interest::kStep) && !thread.debugging.hidesSteps &&
      std::exchange(thread.debugging.lastStep, probe) != probe)
    Hooks::fire(Stepped{placeOf(thread)});
  if (isDue(interest::kBreakpoint)) {
    postponeLoopReplacement(*thread.stack.frame->method);
    Hooks::fire(BreakpointReached{placeOf(thread)});
  }
  if (isDue(interest::kFieldRead | interest::kFieldWrite)) fireFieldUse(thread, probe, fp);
  if (thread.hasException()) return nullptr;
  if (isDue(interest::kMethodExit | interest::kFramePop)) fireReturn(thread, probe, fp);
  if (isActionDue(thread)) return startAction(thread, probe, fp);
  // A debugger may have stopped the thread with an exception. Handlers expect one only where a bytecode can throw.
  const bool canThrow = Bytecode(thread.stack.frame->method->code(), probe->bci).info().canThrow;
  return canThrow && pollInterruptibly(thread).failed() ? nullptr : probe + 1;
}

[[gnu::noinline]] Exit probeSlowly(const Instruction* ip, Slot* fp, Thread& thread) {
  const Instruction* following = serveProbe(ip, fp, thread);
  return following == nullptr ? unwind(thread) : jumpTo(following, fp, thread);
}

Exit probe(const Instruction* ip, Slot* fp, Thread& thread) {
  if (hasInterest(thread, ip->x)) [[unlikely]]
    return probeSlowly(ip, fp, thread);
  return next(ip, fp, thread);
}

}  // namespace

Handler probeHandler() { return probe; }

uint32_t interestsAt(Op op) {
  constexpr uint32_t kAlways = interest::kStep | interest::kFrameAction;
  if (op == Op::Getfield || op == Op::Getstatic) return kAlways | interest::kFieldRead;
  if (op == Op::Putfield || op == Op::Putstatic) return kAlways | interest::kFieldWrite;
  return isBetween(op, Op::Ireturn, Op::Return) ? kAlways | interest::kMethodExit | interest::kFramePop : kAlways;
}

bool hasBreakpointIn(const Method& body, int start, int end) {
  if (!body.hasBreakpoints) return false;
  return std::any_of(body.decoded->at(start), body.decoded->at(end), [](const Instruction& each) {
    return each.handler() == probe && (each.x & interest::kBreakpoint) != 0;
  });
}

Slot runNativeWithEvents(Thread& thread, FunctionRef<Slot()> run) {
  const Method& method = *thread.stack.frame->method;
  if (hasInterest(thread, interest::kMethodEntry)) Hooks::fire(FrameEntered{placeOf(thread)});
  const Slot bits = run();
  // A method that the VM implements may have bytecode, and so a request to hear of its end.
  if (!hasInterest(thread, interest::kMethodExit | interest::kFramePop)) return bits;
  const ExceptionAside aside(thread);
  const HeldValue result = aside.exception() ? HeldValue() : HeldValue::of(thread, method.returnType, bits);
  fireExit(placeOf(thread), static_cast<bool>(aside.exception()), result);
  return result.slot();
}

const Instruction* probeThrow(Thread& thread) {
  if (std::exchange(thread.debugging.hasUnreportedThrow, false) && hasInterest(thread, interest::kThrow)) {
    const ProbePlace place = placeOf(thread);
    const Boundary hidesOperands(thread, operandStackOf(*thread.stack.frame));
    const ExceptionAside aside(thread);
    Hooks::fire(ThrowSeen{place, aside.exception()});
  }
  return actInPlaceOfException(thread);
}

// A listener that starts the thread stepping has seen it at the handler already, so the first step is to the next
// bytecode.
void probeCatch(Thread& thread, const Instruction* handler) {
  const bool wasStepping = hasInterest(thread, interest::kStep);
  thread.stack.frame->ip = handler;
  const HandleScope scope(thread);
  Hooks::fire(CatchSeen{placeOf(thread), thread.hold(Ref<Object>(operandStackOf(*thread.stack.frame)->object()))});
  if (!wasStepping && hasInterest(thread, interest::kStep)) thread.debugging.lastStep = handler;
}

const Instruction* probeUnwoundFrame(Thread& thread) {
  {
    const ExceptionAside aside(thread);
    fireAbruptExit(thread, true, {});
  }
  return actInPlaceOfException(thread);
}

}  // namespace vm
