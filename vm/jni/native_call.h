// Calls from Java to a C function, which is a native method that a library implements or the target of a downcall:
// passing the arguments, and leaving the VM for the length of the call.
#pragma once

#include <span>

#include "vm/model/thread.h"

namespace vm {

// JNI local references never take the last of a thread's handles.
constexpr size_t kHandlesKeptForRuntime = 4096;

// -XX:+RestoreMXCSROnJNICalls: each native call ends by putting back Java's floating-point mode.
inline bool restoresFloatingPoint = false;

class JniServices;
JniServices& jniServices();

// The arrays that the thread's JNI critical regions have pinned.
std::span<Object*> pinnedArraysOf(Thread& thread);

// Compiled code calls a C function through a stub, unless something must see each call.
bool mayUseStub(const Method& method);
// A stub calls these two while the native method's record is the newest. The first locks a synchronized method. The
// second takes the bits that the function returned, and does all that must follow, including the unlocking.
void lockForStubCall(Thread& thread);
Slot finishStubCall(Thread& thread, uint64_t bits);

}  // namespace vm
