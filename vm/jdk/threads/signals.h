// Signals from outside the process. A daemon thread hands each to the JDK's Java handlers, and answers SIGQUIT itself.
#pragma once

#include <cstdint>

#include "vm/model/thread.h"

namespace vm {

// The values of jdk.internal.misc.Signal.
enum class SignalAction : intptr_t { Refused = -1, Default = 0, Ignore = 1, Dispatch = 2 };

// Returns the action that it replaces.
SignalAction setSignalAction(int signal, SignalAction action);

// After boot. Signals that came earlier are dispatched then.
void startSignalDispatcher(Thread& thread);

}  // namespace vm
