// The native methods of strings and references. Each file of natives has a function that binds its own.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindReferenceNatives(NativeTable& natives);
void bindStringNatives(NativeTable& natives);

}  // namespace vm
