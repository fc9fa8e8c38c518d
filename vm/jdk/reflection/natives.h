// The native methods of reflection. Each file of natives has a function that binds its own.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindClassNatives(NativeTable& natives);
void bindConstantPoolNatives(NativeTable& natives);
void bindReflectArrayNatives(NativeTable& natives);
void bindReflectionNatives(NativeTable& natives);

}  // namespace vm
