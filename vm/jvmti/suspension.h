// Suspending and resuming platform and virtual threads.
//
// Thread::kSuspendRequest blocks an operating-system thread at its next poll. It always stands for the Java thread that
// is current there. So the suspension of an unmounted virtual thread, and of a carrier whose virtual thread is mounted,
// is only noted in a table, and becomes a request when that thread is next to run.
#pragma once

#include "vm/jvmti/environment.h"

namespace vm::jvmti {

// The calling thread must be Running. This reaches no safepoint.
bool isSuspended(Ref<Object> javaThread);
// Whether the thread is in one of the functions that suspend, as it is if it has suspended itself.
bool isInSuspendCall(const Thread& runner);

// The rest serves virtual_threads.cpp. A carrier calls these around each change of its current thread, during which it
// is not suspended and sends no events.

// Blocks while the virtual thread is suspended, and then begins the switch.
void beginMounting(Thread& carrier, Handle<Object> virtualThread);
// If `unmounted` is not kNoThread, an agent that suspends that thread waits for the switch to end.
void beginSwitch(Thread& carrier, ThreadId unmounted);
// Blocks if the thread that is now current is suspended.
void endSwitch(Thread& carrier);

}  // namespace vm::jvmti
