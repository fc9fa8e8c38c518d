// Calling native methods that a library implements.
#pragma once

#include <span>

#include "vm/model/thread.h"

namespace vm {

// The NativeFunction of every native method that the VM does not bind itself. The method is thread.frame->method.
// The interpreter holds the lock of a synchronized one, and gives it a HandleScope.
Slot callJniMethod(Thread& thread, Slot* arguments);

// Those of the thread's JNI critical regions.
std::span<Object*> pinnedArraysOf(Thread& thread);

// When the thread is deleted.
void releaseJniState(Thread& thread);

// Gives the function that stands, which a listener may have chosen.
void* bindJniFunction(Method& method, void* function);

}  // namespace vm
