// The natives that belong with the runtime itself; bindJdkNatives calls each of these.
#pragma once

#include "vm/jdk/native_table.h"

namespace vm {

void bindObjectNatives(NativeTable& natives);
void bindStringNatives(NativeTable& natives);
void bindIntrinsicLeaves(NativeTable& natives);
void bindBacktraceNatives(NativeTable& natives);
void bindThreadNatives(NativeTable& natives);
void bindReferenceNatives(NativeTable& natives);
void bindMemberNameNatives(NativeTable& natives);

}  // namespace vm
