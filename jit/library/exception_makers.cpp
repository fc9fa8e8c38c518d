// Makes the exceptions that bytecodes throw, for compiled code.
//
// A check that has failed once often fails again, with the same stack. The exception is then copied from a prototype,
// which has the right stack trace already. That runs no constructor, and decodes no frames.
#include "gc/access.h"
#include "hooks/exception_events.h"
#include "hooks/hooks.h"
#include "jit/library/runtime_calls.h"
#include "vm/known/known.h"
#include "vm/model/vm.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/stack_memo.h"
#include "vm/runtime/strings.h"

namespace jit {
namespace {

using vm::Handle;
using vm::Object;
using vm::Ref;
using vm::Thread;

vm::Result<Ref<Object>> copyOf(Thread& thread, Handle<Object> exception) {
  const Ref<Object> copy = TRY(vm::newObject(thread, exception->type()));
  gc::HeapAccess::clone(exception.get().get(), copy.get(), copy->type().instanceSize);
  vm::known::Throwable::cause.set(copy, copy);  // which says that it has none yet
  return copy;
}

// A tool may be watching the constructors, or the throw.
bool mustConstruct() { return areThrowsWatched() || vm::watchesJdkMethods() || vm::theVm.settings.isDebuggable; }

// `raise` throws the exception in the usual way. The maker and `detail` are all that its class and message depend on.
template <typename Raise>
Object* make(Thread& thread, const ExceptionMaker& maker, uint64_t detail, Raise raise) {
  vm::HandleScope scope(thread);
  const vm::StackMemo memo(thread, &maker, detail);
  if (const Ref<Object> prototype = memo.find(); prototype && !mustConstruct())
    return copyOf(thread, scope.hold(prototype)).value().get();
  static_cast<void>(raise());
  // An Error, such as a stack overflow, means that making the exception failed, and stays pending.
  if (vm::known::Error::klass.isInstance(Ref<Object>(thread.pendingException))) return nullptr;
  const Handle<Object> exception = scope.hold(thread.takeException());
  if (!mustConstruct()) memo.remember(copyOf(thread, exception).value());
  thread.takeException();  // the heap may have had no room for a prototype
  return exception.get().get();
}

Object* makeNullPointer(Thread& thread) {
  return make(thread, kNullPointerMaker, 0, [&] { return vm::raiseNullPointer(thread); });
}

Object* makeDivisionByZero(Thread& thread) {
  return make(thread, kDivisionByZeroMaker, 0, [&] { return vm::raiseDivisionByZero(thread); });
}

// The index often differs each time, so a copy gets a message of its own.
Object* makeArrayIndex(Thread& thread, int32_t index, int32_t length) {
  vm::HandleScope scope(thread);
  vm::ArrayIndexText text;
  const Handle<Object> message = scope.hold(vm::newString(thread, vm::describeArrayIndex(index, length, text)).value());
  if (!message) return nullptr;
  Object* exception = make(thread, kArrayIndexMaker, 0, [&] { return vm::raiseArrayIndex(thread, index, length); });
  if (exception != nullptr) vm::known::Throwable::detailMessage.set(Ref<Object>(exception), message);
  return exception;
}

Object* makeArrayStore(Thread& thread, Object* value) {
  const vm::Class& type = value->type();
  return make(thread, kArrayStoreMaker, vm::lowAddress(&type), [&] { return vm::raiseArrayStore(thread, type); });
}

Object* makeClassCast(Thread& thread, Object* object, vm::Class* wanted) {
  const vm::Class& type = object->type();
  return make(thread, kClassCastMaker, uint64_t{vm::lowAddress(&type)} << 32 | vm::lowAddress(wanted),
              [&] { return vm::raiseClassCast(thread, type, *wanted); });
}

Object* makeNegativeArraySize(Thread& thread, int32_t length) {
  return make(thread, kNegativeArraySizeMaker, length,
              [&] { return vm::raise(thread, vm::errors::kNegativeArraySize, "{}", length); });
}

}  // namespace

bool areThrowsWatched() {
  return hooks::Hooks::isEnabled<hooks::ExceptionThrown>() || hooks::Hooks::isHooked<hooks::VmThrowing>();
}

const ExceptionMaker kNullPointerMaker{vm::errors::kNullPointer.id, entry(makeNullPointer)};
const ExceptionMaker kDivisionByZeroMaker{vm::errors::kArithmetic.id, entry(makeDivisionByZero)};
const ExceptionMaker kArrayIndexMaker{vm::errors::kArrayIndex.id, entry(makeArrayIndex)};
const ExceptionMaker kArrayStoreMaker{vm::errors::kArrayStore.id, entry(makeArrayStore)};
const ExceptionMaker kClassCastMaker{vm::errors::kClassCast.id, entry(makeClassCast)};
const ExceptionMaker kNegativeArraySizeMaker{vm::errors::kNegativeArraySize.id, entry(makeNegativeArraySize)};

}  // namespace jit
