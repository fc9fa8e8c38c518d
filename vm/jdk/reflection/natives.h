// Binds the native methods of reflection. Each function is defined in the file that implements its natives.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindClassNatives(NativeTable& natives);
void bindConstantPoolNatives(NativeTable& natives);
void bindReflectArrayNatives(NativeTable& natives);
void bindReflectionNatives(NativeTable& natives);

}  // namespace vm
