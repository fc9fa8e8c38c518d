// The JDK's native methods that the VM implements.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

// Calls the functions in the natives.h of every other folder.
void bindJdkNatives(NativeTable& natives);

}  // namespace vm
