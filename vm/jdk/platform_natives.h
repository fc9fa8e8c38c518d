// The natives through which the JDK sees classes, modules, memory, the stack and the process.
#pragma once

#include "vm/jdk/native_table.h"

namespace vm {

void bindPlatformNatives(NativeTable& natives);  // all of the following

void bindClassNatives(NativeTable& natives);
void bindConstantPoolNatives(NativeTable& natives);
void bindReflectionNatives(NativeTable& natives);
void bindReflectArrayNatives(NativeTable& natives);
void bindLoaderNatives(NativeTable& natives);
void bindMemoryManagementNatives(NativeTable& natives);
void bindThreadManagementNatives(NativeTable& natives);
void bindVmManagementNatives(NativeTable& natives);
void bindProcessNatives(NativeTable& natives);
void bindStackInspectionNatives(NativeTable& natives);
void bindUnsafeNatives(NativeTable& natives);

}  // namespace vm
