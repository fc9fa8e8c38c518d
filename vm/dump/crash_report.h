// The text of the report that is printed when the process crashes.
#pragma once

#include <string>

#include "port/signals.h"

namespace vm {

std::string describeFault(port::SignalContext& context);
// This may itself fault if the stack is damaged.
std::string describeJavaStack(port::SignalContext& context);

// Compiled code does not record its frame in the thread when it calls a leaf. If the crash is in a leaf, this records
// the frame, so that the core file and the report show the Java stack.
void recordLeafCaller(port::SignalContext& context);

}  // namespace vm
