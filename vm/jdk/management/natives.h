// The native methods of java.lang.management. Each file of natives has a function that binds its own.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindMemoryManagementNatives(NativeTable& natives);
void bindThreadManagementNatives(NativeTable& natives);
void bindVmManagementNatives(NativeTable& natives);

}  // namespace vm
