#include "vm/runtime/exceptions.h"

#include <algorithm>
#include <charconv>

#include "hooks/exception_events.h"
#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "vm/known/known.h"
#include "vm/model/core_classes.h"
#include "vm/model/loader.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/tool_events.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

constexpr int kSpareErrors = 4;

// An array of preallocated OutOfMemoryErrors. Each of the first kSpareErrors is thrown once, and has room for a stack
// trace. The last has no stack trace, and is thrown whenever there is no memory to make a new error.
VM_PERSISTENT Root* spareErrorsRoot = nullptr;
constinit int sparesTaken = 0;
constinit thread_local bool isMakingResourceError = false;

Ref<Array> spareErrors() { return spareErrorsRoot->load().as<Array>(); }

// Makes an exception by running its constructor. `message` may be null.
Result<Ref<Object>> construct(Thread& thread, ErrorType type, const std::string_view* message) {
  thread.takeException();
  if (coreClasses.throwable == nullptr)
    port::exhausted("{} while booting: {}", dotted(type.className()), message == nullptr ? "" : *message);
  hooks::Hooks::fire(hooks::VmThrowing{type.className()});
  Class& errorClass = *TRY(KnownClass(type.id).initialize(thread));
  static const PermanentSymbol name = intern("<init>");
  static const PermanentSymbol plain = intern("()V");
  static const PermanentSymbol withMessage = intern("(Ljava/lang/String;)V");
  HandleScope scope(thread);
  Handle<Object> error = scope.hold(TRY(newObject(thread, errorClass)));
  Ref<Object> text = message == nullptr ? nullptr : TRY(newString(thread, *message));
  TRY(call(thread, *errorClass.declaredMethod(name, message == nullptr ? plain : withMessage), error, text));
  return error.get();
}

// A StackOverflowError or OutOfMemoryError may cut short the JDK's code that undoes a binding of scoped values. With
// these two cleared, the JDK finds the true bindings on the stack when it next needs them.
void forgetScopedValues(Thread& thread) {
  if (!known::Thread::scopedValueBindings.exists() || thread.currentThread == nullptr) return;
  known::Thread::scopedValueBindings.set(Ref<Object>(thread.currentThread), nullptr);
  thread.continuations.scopedValueCache = nullptr;
}

// Throws a StackOverflowError or OutOfMemoryError without running Java code. If allocating the error fails, this
// function is entered again, and then throws the shared error.
Thrown raiseAssembled(Thread& thread, KnownClass type, std::string_view message) {
  if (spareErrorsRoot == nullptr)
    port::exhausted("the {} is too small for the JDK to boot",
                    type == known::OutOfMemoryError::klass ? "heap" : "stack");
  if (isMakingResourceError) return throwAnew(thread, spareErrors()->load(kSpareErrors));
  thread.takeException();
  isMakingResourceError = true;
  HandleScope scope(thread);
  if (Handle<Object> error = scope.hold(assembleThrowable(thread, *type.ifLoaded(), message).value())) {
    fillInBacktrace(thread, error);
    throwAnew(thread, error);
  }
  isMakingResourceError = false;
  return {};
}

}  // namespace

Thrown raise(Thread& thread, ErrorType type) { return throwAnew(thread, TRY(construct(thread, type, nullptr))); }

Thrown raiseMessage(Thread& thread, ErrorType type, std::string_view message) {
  return throwAnew(thread, TRY(construct(thread, type, &message)));
}

Thrown raiseWithCause(Thread& thread, ErrorType type, std::string_view message) {
  HandleScope scope(thread);
  Handle<Object> cause = scope.hold(thread.takeException());
  Ref<Object> error = TRY(construct(thread, type, &message));
  if (cause) known::Throwable::cause.set(error, cause);
  return throwAnew(thread, error);
}

Thrown raiseNullPointer(Thread& thread) { return raise(thread, errors::kNullPointer); }

Thrown raiseDivisionByZero(Thread& thread) { return raiseMessage(thread, errors::kArithmetic, "/ by zero"); }

Thrown raiseArrayIndex(Thread& thread, int32_t index, int32_t length) {
  ArrayIndexText text;
  return raiseMessage(thread, errors::kArrayIndex, describeArrayIndex(index, length, text));
}

// Some loops throw this in every iteration, and a format string would take most of their time.
std::string_view describeArrayIndex(int32_t index, int32_t length, ArrayIndexText& text) {
  char* end = text.data();
  for (const auto& [words, number] :
       {std::pair<std::string_view, int32_t>("Index ", index), {" out of bounds for length ", length}})
    end = std::to_chars(std::ranges::copy(words, end).out, text.data() + text.size(), number).ptr;
  return {text.data(), end};
}

Thrown raiseArrayStore(Thread& thread, const Class& value) {
  return raiseMessage(thread, errors::kArrayStore, value.externalName());
}

Thrown raiseClassCast(Thread& thread, const Class& actual, const Class& wanted) {
  return raise(thread, errors::kClassCast, "class {} cannot be cast to class {} ({})", actual.externalName(),
               wanted.externalName(), describeClassOrigins(actual, wanted));
}

Thrown raiseMissingInterface(Thread& thread, const Class& receiver, const Class& interface) {
  return raise(thread, errors::kIncompatibleClassChange, "Class {} does not implement the requested interface {}",
               receiver.externalName(), interface.externalName());
}

Thrown raiseStackOverflow(Thread& thread) {
  forgetScopedValues(thread);
  hooks::Hooks::fire(hooks::VmThrowing{known::StackOverflowError::klass.name()});
  return raiseAssembled(thread, known::StackOverflowError::klass, {});
}

Thrown raiseOutOfMemory(Thread& thread, std::string_view message) {
  forgetScopedValues(thread);
  hooks::Hooks::fire(hooks::VmThrowing{known::OutOfMemoryError::klass.name()});
  if (hooks::Hooks::isHooked<hooks::OutOfMemory>()) {
    const bool isOfJavaMemory =
        message == kHeapSpaceMessage || message == kArraySizeMessage || message == kMetaspaceMessage;
    hooks::Hooks::fire(hooks::OutOfMemory{std::string(message).c_str(), isOfJavaMemory});
  }
  if (!isMakingResourceError) tool_events::fire(tool_events::ResourceExhausted{thread, message});
  bool mayUseSpare = spareErrorsRoot != nullptr && message == kHeapSpaceMessage && !isMakingResourceError &&
                     acquire(sparesTaken) < kSpareErrors;
  int index = mayUseSpare ? __atomic_fetch_add(&sparesTaken, 1, __ATOMIC_RELAXED) : kSpareErrors;
  if (index >= kSpareErrors) return raiseAssembled(thread, known::OutOfMemoryError::klass, message);
  Ref<Object> error = spareErrors()->load(index);
  spareErrors()->store(index, nullptr);
  fillInReservedBacktrace(thread, error);
  return throwAnew(thread, error);
}

Result<Ref<Object>> assembleThrowable(Thread& thread, Class& type, std::string_view message) {
  HandleScope scope(thread);
  Handle<Object> error = scope.hold(TRY(newObject(thread, type)));
  if (!message.empty()) {
    Ref<Object> text = TRY(newString(thread, message));
    known::Throwable::detailMessage.set(error, text);
  }
  // In Throwable, a cause equal to `this` means that no cause has been set yet.
  known::Throwable::cause.set(error, error);
  known::Throwable::suppressedExceptions.set(error,
                                             known::Throwable::suppressedSentinel.get(coreClasses.throwable->mirror()));
  return error.get();
}

bool pendingIs(const Thread& thread, ErrorType type) {
  if (!thread.hasException()) return false;
  const Class* wanted = KnownClass(type.id).ifLoaded();
  return wanted != nullptr && thread.pendingException->type().isSubtypeOf(*wanted);
}

std::string describeThrowable(Ref<Object> throwable) {
  std::string text = throwable->type().externalName();
  if (Ref<Object> message = known::Throwable::detailMessage.get(throwable))
    text.append(": ").append(toModifiedUtf8(message));
  return text;
}

Result<> prepareResourceErrors(Thread& thread) {
  TRY(known::StackOverflowError::klass.initialize(thread));
  Class& type = *TRY(known::OutOfMemoryError::klass.initialize(thread));
  HandleScope scope(thread);
  Handle<Array> errors = scope.hold(TRY(newArray(thread, *coreClasses.objectArray, kSpareErrors + 1)));
  for (int i = 0; i <= kSpareErrors; ++i) {
    Handle<Object> error = scope.hold(TRY(assembleThrowable(thread, type, kHeapSpaceMessage)));
    errors->store(i, error);
    if (i < kSpareErrors) TRY(reserveBacktrace(thread, error));
  }
  // These nulls make initCause fail and addSuppressed do nothing, so one use of the shared error cannot affect the
  // next.
  known::Throwable::cause.set(errors->load(kSpareErrors), nullptr);
  known::Throwable::suppressedExceptions.set(errors->load(kSpareErrors), nullptr);
  spareErrorsRoot = &bootLoader().addRoot(errors);
  return {};
}

}  // namespace vm
