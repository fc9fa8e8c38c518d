// The options that decide how the process fits in with the system and with the native libraries that share it.
#pragma once

#include "options/values.h"

namespace vm::launcher {

// Call this before starting any thread, and before asking how much memory or how many processors there are.
void applyProcessOptions(const options::Values& values);

}  // namespace vm::launcher
