// The native methods of objects, loaders, the process, Unsafe and arithmetic. Each file of natives has a function that
// binds its own.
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
