// A thread's JNI state, and references as native code sees them. A jobject is the address of a Handle's slot, so it
// stays valid when the collector moves the object. A jfieldID is a Field*, and a jmethodID is a Method*.
#pragma once

#include <jni.h>

#include <vector>

#include "vm/calls/calls.h"
#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

struct JniThreadState {
  // The JNI specification guarantees a native method 16 local references. Libraries are tested against HotSpot, which
  // tolerates this many.
  static constexpr uint32_t kSpareLocals = 32;

  // Local references are handles in the thread's handle area. Each native call and each PushLocalFrame starts a frame
  // of them. The frame of a native call is entered here only when newestLocalFrame asks for it (JniPart::callBase).
  struct LocalFrame {
    Object** base;
    size_t firstFree;                  // where this frame's entries start in freeLocals
    bool isPushed;                     // whether PushLocalFrame made the frame
    uint32_t capacity = kSpareLocals;  // -Xcheck:jni warns of more live references than this
  };

  std::vector<LocalFrame> frames;
  std::vector<Object**> freeLocals;     // the slots of deleted local references, which hold null until they are reused
  std::vector<Object*> pinnedArrays;    // one for each critical region, which may outlast its native call
  const char* function = nullptr;       // for -Xcheck:jni: the JNI function in progress
  const char* uncheckedCall = nullptr;  // for -Xcheck:jni: a call of Java code not yet followed by an exception check
  bool wasAttached = false;             // whether AttachCurrentThread made the thread
};

namespace jni {

JNIEnv* environmentOf(Thread& thread);  // makes the state on first use
JavaVM* javaVm();
// Gives GetEnv the function that makes a JVMTI environment, which belongs to a higher layer.
void serveToolInterface(jint (*makeEnvironment)(void** env, jint version));
Thread* attachUntilThreadEnds();  // as in JniServices

// A JNIEnv* points to a field inside the Thread, so subtracting that field's offset gives the Thread.
inline Thread& threadOf(JNIEnv* env) {
  return *reinterpret_cast<Thread*>(reinterpret_cast<char*>(env) - offsetof(Thread, jni.functions));
}

inline Handle<Object> handleOf(jobject reference) { return Handle<Object>(reinterpret_cast<Object**>(reference)); }
inline jobject referenceTo(Handle<Object> handle) { return reinterpret_cast<jobject>(handle.slot()); }

// Throws OutOfMemoryError if `count` more local references would leave the runtime too few handles for its own use.
Result<> checkRoomForLocals(Thread& thread, size_t count);
jobject newLocal(Thread& thread, Ref<Object> object);  // null if there is no room
void deleteLocal(Thread& thread, jobject reference);
bool isLocal(const Thread& thread, jobject reference);
JniThreadState::LocalFrame& newestLocalFrame(Thread& thread);
void pushLocalFrame(Thread& thread);
void popLocalFrame(Thread& thread);
// Frees the local references of the newest native call, with any frames that it has pushed and not popped.
void popCallFrames(Thread& thread);

inline Slot slotOf(Type type, jvalue value) {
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

// A reference becomes a local reference.
inline jvalue valueOf(Thread& thread, Type type, Slot slot) {
  if (type == Type::Reference) return {.l = newLocal(thread, Ref<Object>(slot.object()))};
  return {.j = slot.as<int64_t>()};  // little-endian: the narrower members are its low bytes
}

bool isSupportedVersion(jint version);

// The table of the newest release, whichever release's jni.h the VM is built with. Each adds functions at the end.
struct FunctionTable : JNINativeInterface_ {
  // NOLINTBEGIN(readability-identifier-naming): the specification's names
#ifndef JNI_VERSION_21
  jboolean (*IsVirtualThread)(JNIEnv* env, jobject object);
#endif
#ifndef JNI_VERSION_24
  jlong (*GetStringUTFLengthAsLong)(JNIEnv* env, jstring string);
#endif
  // NOLINTEND(readability-identifier-naming)
};

FunctionTable& functionTable();  // shared by all threads; an agent may change it

// Each of these fills in its part of the JNI function table.
void addCoreFunctions(FunctionTable& table);
void addMemberFunctions(FunctionTable& table);
void addArrayFunctions(FunctionTable& table);

}  // namespace jni
}  // namespace vm
