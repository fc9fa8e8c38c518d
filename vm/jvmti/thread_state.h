// The state of a thread in JVMTI's terms, and the list of live threads. None of these reaches a safepoint.
#pragma once

#include <vector>

#include "vm/jvmti/thread_view.h"

namespace vm::jvmti {

// The bits of JVMTI_THREAD_STATE. Only the second function can tell whether the thread is in native code.
jint stateOf(Ref<Object> javaThread);
jint stateOf(const ThreadView& view);

// False until the constructor of a platform thread has run, which an agent may watch as a thread attaches.
bool hasPlatformFields(Ref<Object> javaThread);

std::vector<Object*> livePlatformThreads();  // oldest first

}  // namespace vm::jvmti
