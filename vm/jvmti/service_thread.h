// Some events arise where no agent can be called: in a collection, or under the compiler's locks. A thread of the VM's
// own sends them a little later, in order. Programs and debuggers do not find it in their lists of threads.
#pragma once

#include <functional>

#include "vm/jvmti/post.h"

namespace vm::jvmti {

// Call this from a Reaction, before the first task can arise. Later calls do nothing.
void startServiceThread();

// Any thread may call this, under any lock that an event may fire under. The task runs with its thread Running.
void runOnServiceThread(std::function<void(Thread&)> task);

// A task calls this in place of `post`, if the event's callback may use JNI and so run Java code.
void postFromServiceThread(Thread& thread, jvmtiEvent event, Deliver deliver);

}  // namespace vm::jvmti
