// Binds all the native methods of the JDK that the VM implements itself.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

// Calls the binding functions that the other folders of vm/jdk declare in their natives.h.
void bindJdkNatives(NativeTable& natives);

}  // namespace vm
