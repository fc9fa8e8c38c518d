// Calls from Java to a native method that a library implements: finding the C function, passing the arguments, and
// leaving the VM for the length of the call.
#pragma once

#include <span>

#include "vm/model/thread.h"

namespace vm {

class JniServices;
JniServices& jniServices();

// The arrays that the thread's JNI critical regions have pinned.
std::span<Object*> pinnedArraysOf(Thread& thread);

// Fires NativeBound, whose listeners may substitute another function. Returns the function that was bound.
void* bindJniFunction(Method& method, void* function);

}  // namespace vm
