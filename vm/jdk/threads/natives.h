// The native methods of java.lang.Thread. Each file of natives has a function that binds its own.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindThreadLifeNatives(NativeTable& natives);
void bindThreadNatives(NativeTable& natives);

}  // namespace vm
