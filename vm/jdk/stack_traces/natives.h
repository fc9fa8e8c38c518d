// Binds the native methods of stack traces, StackWalker and the security manager. Each function is defined in the file
// that implements its natives.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindStackInspectionNatives(NativeTable& natives);
void bindStackWalkerNatives(NativeTable& natives);
void bindBacktraceNatives(NativeTable& natives);

}  // namespace vm
