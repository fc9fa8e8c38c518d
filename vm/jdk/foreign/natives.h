// Binds the native methods of the foreign function and memory API. Each function is defined in the file that implements
// its natives.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindDowncallNatives(NativeTable& natives);
void bindSharedArenaNatives(NativeTable& natives);
void bindUpcallNatives(NativeTable& natives);

}  // namespace vm
