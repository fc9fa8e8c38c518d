// Ending a frame early, and hearing when it ends: PopFrame, ForceEarlyReturn and NotifyFramePop. The frame does the
// work itself, in the interpreter, once its thread runs again.
#include <algorithm>

#include "vm/debugger/frame_locals.h"
#include "vm/debugger/value_types.h"
#include "vm/jvmti/debugging.h"
#include "vm/known/tables/releases.h"
#include "vm/linking/resolution.h"
#include "vm/probes/debugged_thread.h"

namespace vm::jvmti {
namespace {

using FrameChange = FunctionRef<jvmtiError(const ThreadView&, const FrameCursor&, DebuggedThread&, OutdatedCode&)>;

// `change` gets a frame that has bytecode. That frame is then made to go on in the interpreter.
jvmtiError changeFrame(Call& call, Handle<Object> javaThread, jint depth, FrameChange change) {
  JVMTI_TRY(checkIsHeld(call, javaThread));
  OutdatedCode outdated;
  JVMTI_TRY(inspectThread(call.thread, javaThread, [&](const ThreadView& view) {
    return view.withFrameAt(depth, [&](const FrameCursor& frame) {
      if (frame.method().access.isNative() || !canDeoptimize(frame)) return JVMTI_ERROR_OPAQUE_FRAME;
      outdated.add(frame);
      jvmtiError error = JVMTI_ERROR_NONE;
      changeDebuggedThread(idOfThread(javaThread),
                           [&](DebuggedThread& state) { error = change(view, frame, state, outdated); });
      return error;
    });
  }));
  outdated.invalidate(call.thread);
  return JVMTI_ERROR_NONE;
}

// Whether the frame can be ended before it runs another bytecode. A virtual thread that is not mounted is really inside
// the JDK's code that has unmounted it, and a method that the VM implements runs no bytecode at all.
bool canEnd(const ThreadView& view, const Method& body, const DebuggedThread& state) {
  return !view.isFrozen() && body.native == nullptr && state.action == nullptr;
}

// False if the VM made the call, as it does of a class initialiser, or if a linker of method handles passed it on.
bool canRepeatCall(const FrameCursor& caller, const Method& callee) {
  Method& body = caller.method();
  if (body.access.isNative() ||
      !isBetween(Bytecode(body.code(), caller.bci()).op(), Op::Invokevirtual, Op::Invokedynamic))
    return false;
  const std::optional<CallTarget> target = peekCall(body, caller.bci());
  return target && target->method->name == callee.name && target->method->descriptor == callee.descriptor;
}

jvmtiError popFrame(Call& call, NamedThread javaThread) {
  return changeFrame(
      call, javaThread, 0,
      [](const ThreadView& view, const FrameCursor& frame, DebuggedThread& state, OutdatedCode& outdated) {
        FrameCursor caller = frame;
        caller.next();
        if (!caller) return JVMTI_ERROR_NO_MORE_FRAMES;
        if (!canEnd(view, frame.method(), state) || !canRepeatCall(caller, frame.method()))
          return JVMTI_ERROR_OPAQUE_FRAME;
        outdated.add(caller);
        state.action = std::make_unique<FrameAction>(FrameAction::Kind::Pop, heightOf(frame));
        return JVMTI_ERROR_NONE;
      });
}

// The result of a method that returns a boolean, byte, char or short is narrowed, as ireturn does it.
Slot narrowed(Type type, Slot value) {
  if (type == Type::Boolean) return {value.bits & 1};
  if (type == Type::Byte) return Slot::of(value.as<int8_t>());
  if (type == Type::Char) return Slot::of(value.as<uint16_t>());
  return type == Type::Short ? Slot::of(value.as<int16_t>()) : value;
}

jvmtiError forceReturn(Call& call, Handle<Object> javaThread, const HeldValue& result) {
  return changeFrame(
      call, javaThread, 0,
      [&](const ThreadView& view, const FrameCursor& frame, DebuggedThread& state, OutdatedCode& /*outdated*/) {
        const Method& body = frame.method();
        if (!canEnd(view, body, state)) return JVMTI_ERROR_OPAQUE_FRAME;
        if (!fitsDescriptor(result, returnDescriptor(body.descriptor->text()), body)) return JVMTI_ERROR_TYPE_MISMATCH;
        state.action = std::make_unique<FrameAction>(FrameAction::Kind::Return, heightOf(frame));
        state.action->values.push_back(
            HeldValue::of(state.action->handles, body.returnType, narrowed(body.returnType, result.slot())));
        return JVMTI_ERROR_NONE;
      });
}

template <Type TheType, typename T>
jvmtiError returnPrimitive(Call& call, ThreadOrCurrent javaThread, T value) {
  return forceReturn(call, javaThread, {TheType, Slot::of(value), nullptr});
}

jvmtiError returnObject(Call& call, ThreadOrCurrent javaThread, ObjectOrNull value) {
  return forceReturn(call, javaThread, {Type::Reference, {}, value});
}

jvmtiError returnVoid(Call& call, ThreadOrCurrent javaThread) { return forceReturn(call, javaThread, {}); }

jvmtiError notifyFramePop(Call& call, ThreadOrCurrent javaThread, jint depth) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return changeFrame(
      call, javaThread, depth,
      [&](const ThreadView& /*view*/, const FrameCursor& frame, DebuggedThread& state, OutdatedCode& /*outdated*/) {
        const DebuggedThread::FramePop request{&frame.method().identity(), heightOf(frame), &call.env};
        if (std::ranges::find(state.framePops, request) != state.framePops.end())
          return runningRelease.refusesDuplicateFramePops ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NONE;
        state.framePops.push_back(request);
        return JVMTI_ERROR_NONE;
      });
}

jvmtiError clearAllFramePops(Call& call, ThreadOrCurrent javaThread) {
  JVMTI_TRY(checkIsHeld(call, javaThread));
  return inspectThread(call.thread, javaThread, [&](const ThreadView& /*view*/) {
    changeDebuggedThread(idOfThread(javaThread), [&](DebuggedThread& state) {
      std::erase_if(state.framePops, [&](const auto& request) { return request.requester == &call.env; });
    });
    return JVMTI_ERROR_NONE;
  });
}

void onFramePop(RequestedFramePopping& event) {
  auto& env = *static_cast<Environment*>(event.requester);
  if (env.isDisposed) return;
  postTo(env, *event.thread, JVMTI_EVENT_FRAME_POP, [&](const Delivery& to) {
    callAt<jvmtiEventFramePop>(to, event, static_cast<jboolean>(event.isByException));
  });
}

}  // namespace

void addFrameControl(Registry& registry) {
  using enum Capability;
  for (const Capability capability : {PopFrame, ForceEarlyReturn, FramePopEvents})
    offerForDebugging(registry, capability);
  JVMTI_ENTRY(registry, PopFrame, popFrame, kLive, PopFrame);
  JVMTI_ENTRY(registry, ForceEarlyReturnObject, returnObject, kLive, ForceEarlyReturn);
  JVMTI_ENTRY(registry, ForceEarlyReturnInt, returnPrimitive<Type::Int, jint>, kLive, ForceEarlyReturn);
  JVMTI_ENTRY(registry, ForceEarlyReturnLong, returnPrimitive<Type::Long, jlong>, kLive, ForceEarlyReturn);
  JVMTI_ENTRY(registry, ForceEarlyReturnFloat, returnPrimitive<Type::Float, jfloat>, kLive, ForceEarlyReturn);
  JVMTI_ENTRY(registry, ForceEarlyReturnDouble, returnPrimitive<Type::Double, jdouble>, kLive, ForceEarlyReturn);
  JVMTI_ENTRY(registry, ForceEarlyReturnVoid, returnVoid, kLive, ForceEarlyReturn);
  JVMTI_ENTRY(registry, NotifyFramePop, notifyFramePop, kLive, FramePopEvents);
  JVMTI_ENTRY(registry, clearAllFramePops(), clearAllFramePops, kLive, FramePopEvents);
  registry.onEventsChanged(bitOf(JVMTI_EVENT_FRAME_POP), [](Thread* /*thread*/) {
    listenIf<RequestedFramePopping, onFramePop>(isWanted(JVMTI_EVENT_FRAME_POP));
  });
}

}  // namespace vm::jvmti
