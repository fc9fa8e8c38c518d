// Binds the native methods through which a program reads the stacks of other threads.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindThreadDumpNatives(NativeTable& natives);

}  // namespace vm
