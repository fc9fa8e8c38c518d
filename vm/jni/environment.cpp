#include "vm/jni/environment.h"

#include "vm/jni/checker.h"
#include "vm/jni/entry.h"
#include "vm/jni/native_call.h"
#include "vm/runtime/exceptions.h"

namespace vm {

std::span<Object*> pinnedArraysOf(Thread& thread) {
  return thread.jni.state == nullptr ? std::span<Object*>() : thread.jni.state->pinnedArrays;
}

namespace jni {

JNIEnv* environmentOf(Thread& thread) {
  static const FunctionTable kTable = [] {
    FunctionTable table{};
    addCoreFunctions(table);
    addMemberFunctions(table);
    addArrayFunctions(table);
    return table;
  }();
  if (thread.jni.state == nullptr) {
    thread.jni.state = new JniThreadState;
    thread.jni.functions = &kTable;
    pushLocalFrame(thread, false);
  }
  return reinterpret_cast<JNIEnv*>(&thread.jni.functions);
}

Result<> checkRoomForLocals(Thread& thread, size_t count) {
  constexpr size_t kKeptForRuntime = 4096;
  if (count + kKeptForRuntime <= static_cast<size_t>(thread.handles.limit - thread.handles.top)) return {};
  // A loop that leaks references seldom checks for exceptions, so do not make a new error on every iteration.
  return thread.hasException() ? Thrown{} : raiseOutOfMemory(thread, "too many JNI local references");
}

jobject newLocal(Thread& thread, Ref<Object> object) {
  if (!object) return nullptr;
  JniThreadState& state = *thread.jni.state;
  if (state.freeLocals.size() == state.frames.back().firstFree)
    return checkRoomForLocals(thread, 1).failed() ? nullptr : referenceTo(thread.hold(object));
  Handle<Object> reused(state.freeLocals.back());
  state.freeLocals.pop_back();
  reused.set(object);
  return referenceTo(reused);
}

void deleteLocal(Thread& thread, jobject reference) {
  Handle<Object> handle = handleOf(reference);
  if (!isLocal(thread, reference)) return;
  handle.set(nullptr);
  // Only a slot of the newest frame is reused. A new reference in an older frame's slot would outlive its own frame.
  if (handle.slot() >= thread.jni.state->frames.back().base) thread.jni.state->freeLocals.push_back(handle.slot());
}

bool isLocal(const Thread& thread, jobject reference) {
  Object** slot = handleOf(reference).slot();
  return thread.handles.base <= slot && slot < thread.handles.top && *slot != nullptr;
}

void pushLocalFrame(Thread& thread, bool isPushed) {
  thread.jni.state->frames.push_back({thread.handles.top, thread.jni.state->freeLocals.size(), isPushed});
}

void popLocalFrame(Thread& thread) {
  JniThreadState& state = *thread.jni.state;
  thread.handles.top = state.frames.back().base;
  state.freeLocals.resize(state.frames.back().firstFree);
  state.frames.pop_back();
}

Slot slotOf(Type type, jvalue value) {
  switch (type) {
    case Type::Boolean:
      return Slot::of(value.z != 0);
    case Type::Byte:
      return Slot::of(value.b);
    case Type::Char:
      return Slot::of(value.c);
    case Type::Short:
      return Slot::of(value.s);
    case Type::Int:
    case Type::Float:
      return Slot::of(value.i);
    case Type::Reference:
      return toSlot(handleOf(value.l));
    default:
      return Slot::of(value.j);
  }
}

jvalue valueOf(Thread& thread, Type type, Slot slot) {
  if (type == Type::Reference) return {.l = newLocal(thread, Ref<Object>(slot.object()))};
  return {.j = slot.as<int64_t>()};  // little-endian: the narrower members are its low bytes
}

bool isSupportedVersion(jint version) {
  constexpr jint kVersions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  19 << 16,
                                20 << 16,        21 << 16,        24 << 16};
  return version <= runningRelease.newestJniVersion && std::ranges::count(kVersions, version) != 0;
}

Transition::Transition(JNIEnv* env, const char* function, Rules rules) : thread_(threadOf(env)) {
  if (isChecking) checkThread(env, function);
  if (thread_.safepoint.state == ThreadState::Safe) thread_.becomeRunning();
  if (isChecking) checkState(thread_, function, rules);
}

Transition::~Transition() { thread_.becomeSafe(); }

WorkScope::WorkScope(Thread& thread) : handles_(thread), thread_(thread) {
  if (thread.hasException()) pending_ = thread.hold(thread.takeException());
}

WorkScope::~WorkScope() {
  if (pending_ && !thread_.hasException()) thread_.raise(pending_);
}

}  // namespace jni
}  // namespace vm
