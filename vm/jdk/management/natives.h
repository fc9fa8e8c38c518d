// Binds the native methods behind the beans of java.lang.management.
#pragma once

#include "vm/calls/native_table.h"

namespace vm {

void bindDiagnosticNatives(NativeTable& natives);
void bindFlagNatives(NativeTable& natives);
void bindMemoryManagementNatives(NativeTable& natives);
void bindMemoryNotificationNatives(NativeTable& natives);
void bindThreadManagementNatives(NativeTable& natives);
void bindVmManagementNatives(NativeTable& natives);

}  // namespace vm
