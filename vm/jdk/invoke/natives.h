// Binds the native methods of java.lang.invoke.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindMemberNameNatives(NativeTable& natives);

}  // namespace vm
