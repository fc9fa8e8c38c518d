#include "vm/jdk/core_natives.h"

namespace vm {

void bindPlatformNatives(NativeTable& natives);

void bindJdkNatives(NativeTable& natives) {
  bindObjectNatives(natives);
  bindStringNatives(natives);
  bindIntrinsicLeaves(natives);
  bindBacktraceNatives(natives);
  bindThreadNatives(natives);
  bindReferenceNatives(natives);
  bindMemberNameNatives(natives);
  bindPlatformNatives(natives);
}

}  // namespace vm
