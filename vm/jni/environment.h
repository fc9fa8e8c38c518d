// A thread's JNI state, and references as native code sees them. A jobject is the slot of a Handle, a jfieldID is a
// Field* and a jmethodID a Method*.
#pragma once

#include <jni.h>

#include <vector>

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

struct JniThreadState {
  // The specification promises 16 without asking. Libraries are tested against HotSpot, which tolerates this many.
  static constexpr uint32_t kSpareLocals = 32;

  // Local references are handles. A native call, and PushLocalFrame, each start a frame of them.
  struct LocalFrame {
    Object** base;
    size_t firstFree;  // in freeLocals
    bool isPushed;
    uint32_t capacity = kSpareLocals;  // -Xcheck:jni warns of more live references than this
  };

  std::vector<LocalFrame> frames;
  std::vector<Object**> freeLocals;     // deleted, and so null
  std::vector<Object*> pinnedArrays;    // one for each critical region, which may outlast the native call that began it
  const char* function = nullptr;       // that is being called, for -Xcheck:jni
  const char* uncheckedCall = nullptr;  // likewise: it ran Java code, and nobody has asked whether that threw
  bool wasAttached = false;             // by AttachCurrentThread
};

namespace jni {

JNIEnv* environmentOf(Thread& thread);  // makes the state on first use
JavaVM* javaVm();

inline Thread& threadOf(JNIEnv* env) {
  return *reinterpret_cast<Thread*>(reinterpret_cast<char*>(env) - offsetof(Thread, jni.functions));
}

inline Handle<Object> handleOf(jobject reference) { return Handle<Object>(reinterpret_cast<Object**>(reference)); }
inline jobject referenceTo(Handle<Object> handle) { return reinterpret_cast<jobject>(handle.slot()); }

// Throws OutOfMemoryError if so many more would leave the runtime too few handles of its own.
Result<> checkRoomForLocals(Thread& thread, size_t count);
jobject newLocal(Thread& thread, Ref<Object> object);  // null if there is no room
void deleteLocal(Thread& thread, jobject reference);
bool isLocal(const Thread& thread, jobject reference);
void pushLocalFrame(Thread& thread, bool isPushed);
void popLocalFrame(Thread& thread);

Slot slotOf(Type type, jvalue value);
jvalue valueOf(Thread& thread, Type type, Slot slot);  // a reference becomes a local

bool isSupportedVersion(jint version);

// Each fills its part of the function table.
void addCoreFunctions(JNINativeInterface_& table);
void addMemberFunctions(JNINativeInterface_& table);
void addArrayFunctions(JNINativeInterface_& table);

}  // namespace jni
}  // namespace vm
