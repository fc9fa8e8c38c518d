#include "vm/jni/environment.h"

#include <algorithm>

#include "vm/jni/native_call.h"
#include "vm/known/tables/releases.h"
#include "vm/runtime/exceptions.h"

namespace vm {

std::span<Object*> pinnedArraysOf(Thread& thread) {
  return thread.jni.state == nullptr ? std::span<Object*>() : thread.jni.state->pinnedArrays;
}

namespace jni {

namespace {

[[gnu::noinline]] void makeState(Thread& thread) {
  thread.jni.state = new JniThreadState;
  thread.jni.functions = &functionTable();
  thread.jni.state->frames.push_back({thread.handles.top, 0, false});
}

}  // namespace

FunctionTable& functionTable() {
  static FunctionTable shared = [] {
    FunctionTable table{};
    addCoreFunctions(table);
    addMemberFunctions(table);
    addArrayFunctions(table);
    return table;
  }();
  return shared;
}

JNIEnv* environmentOf(Thread& thread) {
  if (thread.jni.state == nullptr) makeState(thread);
  return reinterpret_cast<JNIEnv*>(&thread.jni.functions);
}

Result<> checkRoomForLocals(Thread& thread, size_t count) {
  if (thread.findRoomForHandles(count + kHandlesKeptForRuntime)) return {};
  // A loop that leaks references seldom checks for exceptions, so do not make a new error on every iteration.
  return thread.hasException() ? Thrown{} : raiseOutOfMemory(thread, "too many JNI local references");
}

jobject newLocal(Thread& thread, Ref<Object> object) {
  if (!object) return nullptr;
  JniThreadState& state = *thread.jni.state;
  if (thread.jni.callBase != nullptr || state.freeLocals.size() == state.frames.back().firstFree)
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
  if (thread.handles.depthOf(handle.slot()) >= thread.handles.depthOf(newestLocalFrame(thread).base))
    thread.jni.state->freeLocals.push_back(handle.slot());
}

bool isLocal(const Thread& thread, jobject reference) {
  Object** slot = handleOf(reference).slot();
  const auto holds = [=](std::span<Object*> area) { return area.data() <= slot && slot < area.data() + area.size(); };
  const auto [first, overflow] = thread.handles.inUse();
  return (holds(first) || holds(overflow)) && *slot != nullptr;
}

JniThreadState::LocalFrame& newestLocalFrame(Thread& thread) {
  JniThreadState& state = *thread.jni.state;
  if (Object** base = std::exchange(thread.jni.callBase, nullptr))
    state.frames.push_back({base, state.freeLocals.size(), false});
  return state.frames.back();
}

void pushLocalFrame(Thread& thread) {
  newestLocalFrame(thread);  // the call's own frame must lie below the new one
  thread.jni.state->frames.push_back({thread.handles.top, thread.jni.state->freeLocals.size(), true});
}

void popLocalFrame(Thread& thread) {
  JniThreadState& state = *thread.jni.state;
  thread.handles.top = state.frames.back().base;
  state.freeLocals.resize(state.frames.back().firstFree);
  state.frames.pop_back();
}

void popCallFrames(Thread& thread) {
  if (thread.jni.callBase != nullptr) {
    thread.handles.top = thread.jni.callBase;
    return;
  }
  while (thread.jni.state->frames.back().isPushed) popLocalFrame(thread);
  popLocalFrame(thread);
}

bool isSupportedVersion(jint version) {
  constexpr jint kVersions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  19 << 16,
                                20 << 16,        21 << 16,        24 << 16};
  return version <= runningRelease.newestJniVersion && std::ranges::count(kVersions, version) != 0;
}

}  // namespace jni
}  // namespace vm
