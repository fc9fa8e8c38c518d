#include "vm/jdk/core_natives.h"
#include "vm/jdk/platform_natives.h"

namespace vm {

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
