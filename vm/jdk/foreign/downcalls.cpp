// Downcalls of the foreign function API. What the JDK takes for the address of a stub is a native Method here, which
// MethodHandle.linkToNative calls. From there on a downcall is treated like a JNI call (jni/native_call.h).
#include "vm/jdk/foreign/natives.h"
#include "vm/jdk/foreign/storage.h"
#include "vm/linking/method_handles.h"

namespace vm {
namespace {

// The return buffer and the captured state show among the arguments, and errno is the only state that Linux has.
int64_t makeDowncall(Thread& /*thread*/, Handle<Object> methodType, Handle<Object> /*abi*/, Handle<Array> arguments,
                     Handle<Array> results, bool /*needsReturnBuffer*/, int32_t /*capturedStateMask*/,
                     bool needsTransition) {
  const ForeignSignature foreign(methodType, arguments, results);
  NativeSignature signature = foreign.get();
  signature.isCritical = !needsTransition;
  return reinterpret_cast<int64_t>(&downcallMethodFor(signature));
}

// All the entry points of one signature share their Method, so an entry point owns nothing.
bool freeDowncall(int64_t /*method*/) { return true; }

}  // namespace

void bindDowncallNatives(NativeTable& natives) {
  constexpr auto kEntryPoint = "jdk/internal/foreign/abi/NativeEntryPoint";
  natives.bind<makeDowncall>(kEntryPoint, "makeDowncallStub", kSince21);
  natives.bindLeaf<freeDowncall>(kEntryPoint, "freeDowncallStub0", kSince21);
}

}  // namespace vm
