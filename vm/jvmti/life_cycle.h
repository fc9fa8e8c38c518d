// Takes JVMTI through its phases as the VM boots and ends, and sends the events that mark them.
#pragma once

#include "vm/model/thread.h"

namespace vm::jvmti {

// Whether an agent has asked to see the JDK's first classes, which a snapshot has loaded already.
bool wantsWholeBoot();

// The launcher calls these on the main thread, before and after it boots the JDK.
void beginPrimordialPhase();
void beginLivePhase(Thread& thread);

// Sends DataDumpRequest, as SIGQUIT does.
void requestDataDump(Thread& thread);

}  // namespace vm::jvmti
