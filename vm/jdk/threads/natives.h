// Binds the native methods of threads, continuations and scoped values. Each function is defined in the file that
// implements its natives.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindContinuationNatives(NativeTable& natives);
void bindScopedValueNatives(NativeTable& natives);
void bindThreadLifeNatives(NativeTable& natives);
void bindThreadNatives(NativeTable& natives);

}  // namespace vm
