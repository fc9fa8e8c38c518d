// The native methods of java.lang.invoke. Each file of natives has a function that binds its own.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindMemberNameNatives(NativeTable& natives);

}  // namespace vm
