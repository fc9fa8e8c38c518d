#include "vm/jdk/boot/boot.h"

#include "port/virtual_memory.h"
#include "vm/classes/loading.h"
#include "vm/jdk/boot/natives.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/runtime/exceptions.h"

namespace vm {
namespace {

constexpr const char* kUnsafeConstants = "jdk/internal/misc/UnsafeConstants";

constinit KnownMethod initPhase2{"java/lang/System", "initPhase2", "(ZZ)I"};

Result<> initializeAll(Thread& thread, std::initializer_list<const char*> names) {
  for (const char* name : names) TRY(KnownClass(name).initialize(thread));
  return {};
}

// The class's initialiser sets them to zero, so this comes after it.
Result<> setUnsafeConstants(Thread& thread) {
  Ref<Object> statics = TRY(KnownClass(kUnsafeConstants).initialize(thread))->mirror();
  KnownField<int32_t>(kUnsafeConstants, "ADDRESS_SIZE0").set(statics, sizeof(void*));
  KnownField<int32_t>(kUnsafeConstants, "PAGE_SIZE").set(statics, port::kPageSize);
  KnownField<bool>(kUnsafeConstants, "UNALIGNED_ACCESS").set(statics, true);
  return {};
}

}  // namespace

Result<> bootJdk(Thread& thread) {
  NativeTable natives;
  bindJdkNatives(natives);
  TRY(loadCoreClasses(thread));
  TRY(setUnsafeConstants(thread));
  // The JDK's initialisers depend on each other in cycles, which resolve only in this order.
  TRY(initializeAll(thread, {"java/lang/String", "java/lang/System", "java/lang/Class"}));
  TRY(createMainThread(thread));
  TRY(prepareResourceErrors(thread));
  TRY(initializeAll(thread, {"java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"}));
  TRY(initPhase1.call(thread));
  // These must be ready before they are first needed on a nearly full stack, where initialisation would fail for good.
  TRY(initializeAll(thread,
                    {errors::kNullPointer.className, errors::kClassCast.className, errors::kArrayStore.className,
                     errors::kArithmetic.className, errors::kIllegalMonitorState.className,
                     errors::kIllegalArgument.className, errors::kInitializer.className}));
  if (TRY(initPhase2.call<int32_t>(thread, true, false)) != 0) return Thrown{};
  return initPhase3.call(thread);
}

}  // namespace vm
