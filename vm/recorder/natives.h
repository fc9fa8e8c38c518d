// The native methods of jdk.jfr.internal.JVM, through which the JDK's module jdk.jfr drives the VM's side.
#pragma once

#include "vm/calls/native_table.h"

namespace vm::recorder {

// Binds only what is needed before the JDK calls JVM.registerNatives, so that starting the VM costs next to nothing.
void bindEntryNatives(NativeTable& natives);
// What registerNatives binds.
void bindJvmNatives(NativeTable& natives);

}  // namespace vm::recorder
