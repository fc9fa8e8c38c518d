#include "vm/jdk/platform_natives.h"

namespace vm {
namespace {
void nothingToRegister() {}
}  // namespace

void bindPlatformNatives(NativeTable& natives) {
  bindClassNatives(natives);
  bindConstantPoolNatives(natives);
  bindReflectionNatives(natives);
  bindReflectArrayNatives(natives);
  bindLoaderNatives(natives);
  bindMemoryManagementNatives(natives);
  bindThreadManagementNatives(natives);
  bindVmManagementNatives(natives);
  bindProcessNatives(natives);
  bindStackInspectionNatives(natives);
  bindUnsafeNatives(natives);
  // Whatever these would register is bound already.
  for (const char* className :
       {"java/lang/Class", "java/lang/ClassLoader", "java/lang/System", "jdk/internal/misc/Unsafe",
        "jdk/internal/misc/ScopedMemoryAccess", "jdk/internal/perf/Perf"}) {
    natives.bindLeaf<nothingToRegister>(className, "registerNatives");
  }
}

}  // namespace vm
