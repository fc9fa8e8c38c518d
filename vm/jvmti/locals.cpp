// GetLocal and SetLocal. The code decides what a slot holds, which keeps the collector safe. The method's table of
// variables, if it has one, makes the finer checks.
#include <algorithm>

#include "vm/analysis/local_variables.h"
#include "vm/debugger/frame_locals.h"
#include "vm/debugger/value_types.h"
#include "vm/jvmti/debugging.h"
#include "vm/known/tables/releases.h"

namespace vm::jvmti {
namespace {

// One read or write.
struct Access {
  jint depth;
  jint slot;
  HeldValue value;  // for a read, only the type is set at first
  bool isWrite = false;
  bool isOfReceiver = false;
};

Type frameTypeFor(Type type) { return type == Type::Reference ? type : slotsOf(type) == 2 ? Type::Long : Type::Int; }

jvmtiError checkAgainstTable(const FrameCursor& frame, const Access& access) {
  std::vector<LocalVariable> rows = localVariablesOf(frame.method());
  std::erase_if(rows, [](const LocalVariable& row) { return row.isArgument; });
  if (rows.empty()) return JVMTI_ERROR_NONE;
  const LocalVariable* row = variableAt(rows, frame.method(), frame.bci(), access.slot);
  if (row == nullptr) return JVMTI_ERROR_INVALID_SLOT;
  return fitsDescriptor(access.value, row->descriptor, frame.method()) ? JVMTI_ERROR_NONE : JVMTI_ERROR_TYPE_MISMATCH;
}

// Without a table, a debugger may read any primitive slot as raw bits, as it may on HotSpot.
jvmtiError checkAgainstSlot(Type held, const Access& access) {
  const Type wanted = frameTypeFor(access.value.type);
  if (held == Type::Void || (held == Type::Int && wanted == Type::Long)) return JVMTI_ERROR_INVALID_SLOT;
  const bool readsHalf = held == Type::Long && wanted == Type::Int && !access.isWrite;
  return held == wanted || readsHalf ? JVMTI_ERROR_NONE : JVMTI_ERROR_TYPE_MISMATCH;
}

// Makes the access, unless the frame must be recovered first. It then fills in `toRecover`.
jvmtiError tryAccess(Call& call, const ThreadView& view, const FrameCursor& frame, Access& access,
                     std::optional<RecoveredFrame>& toRecover) {
  const Method& body = frame.method();
  if (access.isOfReceiver && body.access.isStatic()) return JVMTI_ERROR_INVALID_SLOT;
  if (body.access.isNative()) {
    if (!access.isOfReceiver) return JVMTI_ERROR_OPAQUE_FRAME;
    access.value = HeldValue::of(call.thread, Type::Reference, frame.local(0));
    return JVMTI_ERROR_NONE;
  }
  if (access.slot < 0 || access.slot + slotsOf(access.value.type) > body.maxLocals) return JVMTI_ERROR_INVALID_SLOT;
  if (!access.isOfReceiver) JVMTI_TRY(checkAgainstTable(frame, access));

  FrameLocals locals(frame, findDebuggedThread(idOfThread(view.object())));
  const FrameValue held = locals.read(access.slot);
  const bool readsTwoInts = !access.isWrite && held.type == Type::Int && slotsOf(access.value.type) == 2 &&
                            locals.read(access.slot + 1).type == Type::Int;
  if (!readsTwoInts) JVMTI_TRY(checkAgainstSlot(held.type, access));
  if (locals.needsRecovery(access.slot, access.isWrite)) {
    if (!canDeoptimize(frame)) return JVMTI_ERROR_OPAQUE_FRAME;
    toRecover = locals.extract();
  } else if (!access.isWrite) {
    access.value = HeldValue::of(call.thread, access.value.type, held.slot);
  } else if (view.isFrozen() && !frame.isCompiled()) {
    return JVMTI_ERROR_OPAQUE_FRAME;
  } else {
    locals.write(access.slot, {held.type, access.value.slot()});
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError makeAccess(Call& call, Handle<Object> javaThread, Access& access) {
  if (access.depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (runningRelease.hidesLocalsOfRunningThreads) JVMTI_TRY(checkIsHeld(call, javaThread));
  std::optional<RecoveredFrame> toRecover;
  OutdatedCode outdated;
  auto attempt = [&](const ThreadView& view) {
    return view.withFrameAt(access.depth, [&](const FrameCursor& frame) {
      JVMTI_TRY(tryAccess(call, view, frame, access, toRecover));
      if (toRecover) outdated.add(frame);
      return JVMTI_ERROR_NONE;
    });
  };
  JVMTI_TRY(inspectThread(call.thread, javaThread, attempt));
  if (!toRecover) return JVMTI_ERROR_NONE;

  // Rebuilding objects may collect, so the world runs meanwhile, and the thread must not.
  JVMTI_TRY(checkIsHeld(call, javaThread));
  outdated.invalidate(call.thread);
  toRecover->state->rebuildObjects(call.thread);
  return inspectThread(call.thread, javaThread, [&](const ThreadView& view) {
    JVMTI_TRY(view.withFrameAt(access.depth, [&](const FrameCursor& frame) {
      bool isStillThere = false;
      changeDebuggedThread(idOfThread(javaThread), [&](DebuggedThread& state) {
        isStillThere = FrameLocals(frame, &state).adopt(*std::exchange(toRecover, std::nullopt), state);
      });
      return isStillThere ? JVMTI_ERROR_NONE : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
    }));
    return attempt(view);
  });
}

template <Type TheType, typename T>
jvmtiError getPrimitive(Call& call, ThreadOrCurrent javaThread, jint depth, jint slot, T& value) {
  Access access{depth, slot, {TheType}};
  JVMTI_TRY(makeAccess(call, javaThread, access));
  value = access.value.bits.as<T>();
  return JVMTI_ERROR_NONE;
}

jvmtiError giveObject(Call& call, Handle<Object> javaThread, Access access, jobject& value) {
  JVMTI_TRY(makeAccess(call, javaThread, access));
  call.giveLocal(value, access.value.reference);
  return JVMTI_ERROR_NONE;
}

jvmtiError getObject(Call& call, ThreadOrCurrent javaThread, jint depth, jint slot, jobject& value) {
  return giveObject(call, javaThread, {depth, slot, {Type::Reference}}, value);
}

jvmtiError getReceiver(Call& call, ThreadOrCurrent javaThread, jint depth, jobject& value) {
  return giveObject(call, javaThread, {.depth = depth, .slot = 0, .value = {Type::Reference}, .isOfReceiver = true},
                    value);
}

template <Type TheType, typename T>
jvmtiError setPrimitive(Call& call, ThreadOrCurrent javaThread, jint depth, jint slot, T value) {
  Access access{.depth = depth, .slot = slot, .value = {TheType, Slot::of(value)}, .isWrite = true};
  return makeAccess(call, javaThread, access);
}

jvmtiError setObject(Call& call, ThreadOrCurrent javaThread, jint depth, jint slot, ObjectOrNull value) {
  Access access{.depth = depth, .slot = slot, .value = {Type::Reference, {}, value}, .isWrite = true};
  return makeAccess(call, javaThread, access);
}

}  // namespace

void addLocals(Registry& registry) {
  constexpr Capability kNeeded = Capability::AccessLocalVariables;
  offerForDebugging(registry, kNeeded);
  JVMTI_ENTRY(registry, GetLocalObject, getObject, kLive, kNeeded);
  JVMTI_ENTRY(registry, GetLocalInstance, getReceiver, kLive, kNeeded);
  JVMTI_ENTRY(registry, GetLocalInt, getPrimitive<Type::Int, jint>, kLive, kNeeded);
  JVMTI_ENTRY(registry, GetLocalLong, getPrimitive<Type::Long, jlong>, kLive, kNeeded);
  JVMTI_ENTRY(registry, GetLocalFloat, getPrimitive<Type::Float, jfloat>, kLive, kNeeded);
  JVMTI_ENTRY(registry, GetLocalDouble, getPrimitive<Type::Double, jdouble>, kLive, kNeeded);
  JVMTI_ENTRY(registry, SetLocalObject, setObject, kLive, kNeeded);
  JVMTI_ENTRY(registry, SetLocalInt, setPrimitive<Type::Int, jint>, kLive, kNeeded);
  JVMTI_ENTRY(registry, SetLocalLong, setPrimitive<Type::Long, jlong>, kLive, kNeeded);
  JVMTI_ENTRY(registry, SetLocalFloat, setPrimitive<Type::Float, jfloat>, kLive, kNeeded);
  JVMTI_ENTRY(registry, SetLocalDouble, setPrimitive<Type::Double, jdouble>, kLive, kNeeded);
}

}  // namespace vm::jvmti
