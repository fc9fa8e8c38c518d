// What is printed when the process faults.
#pragma once

#include <string>

#include "port/signals.h"

namespace vm {

std::string describeFault(port::SignalContext& context);
// May itself fault, if the stack is damaged.
std::string describeJavaStack(port::SignalContext& context);

// Compiled code does not tell its thread when it calls a leaf. This does, for the core file and the Java stack.
void recordLeafCaller(port::SignalContext& context);

}  // namespace vm
