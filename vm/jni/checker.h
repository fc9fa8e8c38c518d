// -Xcheck:jni, which checks how native code uses JNI. A misuse that would corrupt the VM is fatal, and any other misuse
// gets a warning.
#pragma once

#include <jni.h>

#include <string_view>

#include "options/values.h"
#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm::jni {

inline bool isChecking = false;
// Sets isChecking if the option is given.
void configureChecking(const options::Values& values);

// Says when a JNI function may be called, and how the VM enters it. The defaults suit most functions.
struct Rules {
  bool allowsException = false;       // it may be called with an exception pending
  bool allowsCriticalRegion = false;  // it may be called inside a critical region
  bool managesThreadState = false;    // it works on local references or the pending exception, so it gets no WorkScope
};
constexpr Rules kCleanUp{.allowsException = true};
constexpr Rules kBookkeeping{.allowsException = true, .managesThreadState = true};
constexpr Rules kCritical{.allowsException = true, .allowsCriticalRegion = true, .managesThreadState = true};

// Prints the message and the Java stack, and aborts.
[[noreturn]] void failInNative(Thread& thread, std::string_view message);
// Like failInNative, but also names the JNI function that is being called.
[[noreturn]] void failCheck(Thread& thread, std::string_view problem);
void warn(Thread& thread, std::string_view message);

void checkThread(JNIEnv* env, const char* function);
void checkState(Thread& thread, const char* function, Rules rules);

// Raises the capacity of the newest frame of local references, so that `count` more cause no warning.
void allowLocals(Thread& thread, size_t count);
void checkLocalCount(Thread& thread);

void checkReference(Thread& thread, jobject reference);  // accepts null
void checkInstance(Thread& thread, jobject reference, const Class& wanted);
void checkArray(Thread& thread, jarray array, Type element);  // Type::Void accepts any array
void checkField(Thread& thread, const Field& field, Type type, bool isStatic, Ref<Object> holder);
void checkCall(Thread& thread, const Method& method, Type result, bool isStatic, jobject receiver);

// The argument's C++ type selects the check. A plain value needs none.
template <typename T>
void checkArgument(Thread& /*thread*/, T /*plainValue*/) {}
void checkArgument(Thread& thread, jclass type);
void checkArgument(Thread& thread, jstring string);
void checkArgument(Thread& thread, jthrowable throwable);
void checkArgument(Thread& thread, jfieldID field);
void checkArgument(Thread& thread, jmethodID method);
inline void checkArgument(Thread& thread, jobject object) { checkReference(thread, object); }
inline void checkArgument(Thread& thread, jarray array) { checkArray(thread, array, Type::Void); }
inline void checkArgument(Thread& thread, jobjectArray array) { checkArray(thread, array, Type::Reference); }
inline void checkArgument(Thread& thread, jbooleanArray array) { checkArray(thread, array, Type::Boolean); }
inline void checkArgument(Thread& thread, jbyteArray array) { checkArray(thread, array, Type::Byte); }
inline void checkArgument(Thread& thread, jcharArray array) { checkArray(thread, array, Type::Char); }
inline void checkArgument(Thread& thread, jshortArray array) { checkArray(thread, array, Type::Short); }
inline void checkArgument(Thread& thread, jintArray array) { checkArray(thread, array, Type::Int); }
inline void checkArgument(Thread& thread, jlongArray array) { checkArray(thread, array, Type::Long); }
inline void checkArgument(Thread& thread, jfloatArray array) { checkArray(thread, array, Type::Float); }
inline void checkArgument(Thread& thread, jdoubleArray array) { checkArray(thread, array, Type::Double); }

}  // namespace vm::jni
