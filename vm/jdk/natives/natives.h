// Binds the native methods of objects, class loaders, the process, Unsafe and arithmetic. Each function is defined in
// the file that implements its natives.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindIntrinsicLeaves(NativeTable& natives);
void bindLoaderNatives(NativeTable& natives);
void bindMathLeaves(NativeTable& natives);
void bindObjectNatives(NativeTable& natives);
void bindProcessNatives(NativeTable& natives);
void bindUnsafeNatives(NativeTable& natives);

}  // namespace vm
