// The threads on which the collector works beside the program. Each is a Thread, so that it stops at safepoints and may
// stop the world itself, but has no java.lang.Thread.
#pragma once

#include "gc/client.h"

namespace vm {

// As gc::Client::startThread.
bool startCollectorThread(const char* name, gc::Client::ThreadBody* body, void* argument);
// Whether the current thread is one of those.
bool isCollectorThread();

}  // namespace vm
