// Calling native methods that a library implements.
#pragma once

#include <span>

#include "vm/model/thread.h"

namespace vm {

class JniServices;
JniServices& jniServices();

// Those of the thread's JNI critical regions.
std::span<Object*> pinnedArraysOf(Thread& thread);

// Gives the function that stands, which a listener may have chosen.
void* bindJniFunction(Method& method, void* function);

}  // namespace vm
