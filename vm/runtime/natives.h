// Binds the native methods that strings.cpp and references.cpp implement.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindReferenceNatives(NativeTable& natives);
void bindStringNatives(NativeTable& natives);

}  // namespace vm
