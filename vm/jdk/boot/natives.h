// The JDK's native methods that the VM implements.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

// Calls all of the others, of which each file of natives has one.
void bindJdkNatives(NativeTable& natives);

void bindBacktraceNatives(NativeTable& natives);
void bindClassNatives(NativeTable& natives);
void bindConstantPoolNatives(NativeTable& natives);
void bindIntrinsicLeaves(NativeTable& natives);
void bindMathLeaves(NativeTable& natives);
void bindLoaderNatives(NativeTable& natives);
void bindMemberNameNatives(NativeTable& natives);
void bindMemoryManagementNatives(NativeTable& natives);
void bindObjectNatives(NativeTable& natives);
void bindProcessNatives(NativeTable& natives);
void bindReferenceNatives(NativeTable& natives);
void bindReflectArrayNatives(NativeTable& natives);
void bindReflectionNatives(NativeTable& natives);
void bindStackInspectionNatives(NativeTable& natives);
void bindStringNatives(NativeTable& natives);
void bindThreadLifeNatives(NativeTable& natives);
void bindThreadManagementNatives(NativeTable& natives);
void bindThreadNatives(NativeTable& natives);
void bindUnsafeNatives(NativeTable& natives);
void bindVmManagementNatives(NativeTable& natives);

}  // namespace vm
