// The native methods of stack traces, StackWalker and the security manager. Each file of natives has a function that
// binds its own.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindStackInspectionNatives(NativeTable& natives);
void bindBacktraceNatives(NativeTable& natives);

}  // namespace vm
