// Binds the native methods of java.lang.Thread. Each function is defined in the file that implements its natives.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindThreadLifeNatives(NativeTable& natives);
void bindThreadNatives(NativeTable& natives);

}  // namespace vm
