#include "vm/jdk/boot/boot.h"

#include "port/virtual_memory.h"
#include "vm/classes/loading.h"
#include "vm/jdk/boot/natives.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/known/known.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/tool_events.h"

namespace vm {
namespace {

Result<> initializeAll(Thread& thread, std::initializer_list<KnownClass> classes) {
  for (const KnownClass type : classes) TRY(type.initialize(thread));
  return {};
}

// The JDK expects the VM to fill in these static fields. The class's initialiser sets them to zero, so it must run
// first.
Result<> setUnsafeConstants(Thread& thread) {
  TRY(known::UnsafeConstants::klass.initialize(thread));
  known::UnsafeConstants::addressSize.setStatic(sizeof(void*));
  known::UnsafeConstants::pageSize.setStatic(port::kPageSize);
  known::UnsafeConstants::unalignedAccess.setStatic(true);
  return {};
}

}  // namespace

Result<> bootJdk(Thread& thread) {
  NativeTable natives;
  bindJdkNatives(natives);
  TRY(loadCoreClasses(thread));
  TRY(setUnsafeConstants(thread));
  // The JDK's initialisers depend on each other in cycles, which resolve only in this order.
  TRY(initializeAll(thread, {known::String::klass, known::System::klass, known::Class::klass}));
  TRY(createMainThread(thread));
  tool_events::fire(tool_events::BaseClassesReady{thread});
  TRY(prepareResourceErrors(thread));
  TRY(initializeAll(thread, {known::Module::klass, known::Method::klass, known::Finalizer::klass}));
  // Phase 1 sets up the system properties and the standard streams.
  TRY(known::System::initPhase1.call(thread));
  // The VM may first throw one of these on a nearly full stack. A class whose initialiser overflows the stack is
  // unusable from then on (JVMS 5.5), so initialise them now.
  TRY(initializeAll(
      thread, {known::NullPointerException::klass, known::ClassCastException::klass, known::ArrayStoreException::klass,
               known::ArithmeticException::klass, known::IllegalMonitorStateException::klass,
               known::IllegalArgumentException::klass, known::ExceptionInInitializerError::klass}));
  // From JDK 21 on, reflection refuses to access a field until method handles are initialised.
  TRY(known::MethodHandleNatives::klass.initialize(thread));
  // Phase 2 starts the module system. Its arguments ask it to report a failure on standard error, with no stack trace.
  if (TRY(known::System::initPhase2.call<int32_t>(thread, true, false)) != 0) return Thrown{};
  tool_events::fire(tool_events::ModulesReady{thread});
  // Phase 3 sets up the security manager and the system class loader.
  return known::System::initPhase3.call(thread);
}

}  // namespace vm
