#include "vm/jdk/boot/boot.h"

#include "port/virtual_memory.h"
#include "vm/classes/loading.h"
#include "vm/jdk/boot/natives.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/known/known.h"
#include "vm/runtime/exceptions.h"

namespace vm {
namespace {

Result<> initializeAll(Thread& thread, std::initializer_list<KnownClass> classes) {
  for (const KnownClass type : classes) TRY(type.initialize(thread));
  return {};
}

// The class's initialiser sets them to zero, so this comes after it.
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
  TRY(prepareResourceErrors(thread));
  TRY(initializeAll(thread, {known::Module::klass, known::Method::klass, known::Finalizer::klass}));
  TRY(known::System::initPhase1.call(thread));
  // These must be ready before they are first needed on a nearly full stack, where initialisation would fail for good.
  TRY(initializeAll(
      thread, {known::NullPointerException::klass, known::ClassCastException::klass, known::ArrayStoreException::klass,
               known::ArithmeticException::klass, known::IllegalMonitorStateException::klass,
               known::IllegalArgumentException::klass, known::ExceptionInInitializerError::klass}));
  if (TRY(known::System::initPhase2.call<int32_t>(thread, true, false)) != 0) return Thrown{};
  return known::System::initPhase3.call(thread);
}

}  // namespace vm
