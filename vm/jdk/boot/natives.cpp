#include "vm/jdk/boot/natives.h"

#include "vm/jdk/counters/counters.h"
#include "vm/jdk/foreign/natives.h"
#include "vm/jdk/invoke/natives.h"
#include "vm/jdk/management/natives.h"
#include "vm/jdk/natives/natives.h"
#include "vm/jdk/reflection/natives.h"
#include "vm/jdk/stack_traces/natives.h"
#include "vm/jdk/thread_dumps/natives.h"
#include "vm/jdk/threads/natives.h"
#include "vm/runtime/natives.h"

namespace vm {
namespace {

void nothingToRegister() {}

}  // namespace

void bindJdkNatives(NativeTable& natives) {
  bindBacktraceNatives(natives);
  bindClassNatives(natives);
  bindConstantPoolNatives(natives);
  bindContinuationNatives(natives);
  counters::bindNatives(natives);
  bindDiagnosticNatives(natives);
  bindDowncallNatives(natives);
  bindIntrinsicLeaves(natives);
  bindMathLeaves(natives);
  bindLoaderNatives(natives);
  bindMemberNameNatives(natives);
  bindMemoryManagementNatives(natives);
  bindMemoryNotificationNatives(natives);
  bindObjectNatives(natives);
  bindProcessNatives(natives);
  bindReferenceNatives(natives);
  bindReflectArrayNatives(natives);
  bindReflectionNatives(natives);
  bindScopedValueNatives(natives);
  bindSharedArenaNatives(natives);
  bindStackInspectionNatives(natives);
  bindStackWalkerNatives(natives);
  bindStringNatives(natives);
  bindThreadDumpNatives(natives);
  bindThreadLifeNatives(natives);
  bindThreadManagementNatives(natives);
  bindThreadNatives(natives);
  bindUnsafeNatives(natives);
  bindUpcallNatives(natives);
  bindVmManagementNatives(natives);
  // These classes call registerNatives from their initialisers. The natives that it would register are already bound.
  for (const char* className : {"java/lang/Class", "java/lang/ClassLoader", "java/lang/System", "java/lang/Thread",
                                "java/lang/invoke/MethodHandleNatives", "jdk/internal/misc/Unsafe",
                                "jdk/internal/misc/ScopedMemoryAccess", "jdk/internal/perf/Perf"}) {
    natives.bindLeaf<nothingToRegister>(className, "registerNatives");
  }
  for (const char* className : {"jdk/internal/foreign/abi/NativeEntryPoint", "jdk/internal/foreign/abi/UpcallLinker",
                                "jdk/internal/foreign/abi/UpcallStubs"}) {
    natives.bindLeaf<nothingToRegister>(className, "registerNatives", kSince21);
  }
}

}  // namespace vm
