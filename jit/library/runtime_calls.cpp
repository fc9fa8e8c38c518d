#include "jit/library/runtime_calls.h"

#include <cmath>

#include "gc/heap.h"
#include "vm/continuations/continuations.h"
#include "vm/interpreter/frames.h"
#include "vm/jdk/builders/builders.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/exceptions.h"

namespace jit {

using vm::Object;
using vm::Ref;
using vm::Thread;

namespace {

// Takes the exception that was just raised. An Error, such as a stack overflow, means that making it failed, and stays
// pending.
Object* taken(Thread& thread, vm::Thrown /*thrown*/) {
  return vm::known::Error::klass.isInstance(Ref<Object>(thread.pendingException)) ? nullptr
                                                                                  : thread.takeException().get();
}

Object* makeNullPointer(Thread& thread) { return taken(thread, vm::raiseNullPointer(thread)); }
Object* makeDivisionByZero(Thread& thread) { return taken(thread, vm::raiseDivisionByZero(thread)); }
Object* makeArrayIndex(Thread& thread, int32_t index, int32_t length) {
  return taken(thread, vm::raiseArrayIndex(thread, index, length));
}
Object* makeArrayStore(Thread& thread, Object* value) {
  return taken(thread, vm::raiseArrayStore(thread, value->type()));
}
Object* makeClassCast(Thread& thread, Object* object, vm::Class* wanted) {
  return taken(thread, vm::raiseClassCast(thread, object->type(), *wanted));
}
Object* makeNegativeArraySize(Thread& thread, int32_t length) {
  return taken(thread, vm::raise(thread, vm::errors::kNegativeArraySize, "{}", length));
}

}  // namespace

const ExceptionMaker kNullPointerMaker{vm::errors::kNullPointer.id, entry(makeNullPointer)};
const ExceptionMaker kDivisionByZeroMaker{vm::errors::kArithmetic.id, entry(makeDivisionByZero)};
const ExceptionMaker kArrayIndexMaker{vm::errors::kArrayIndex.id, entry(makeArrayIndex)};
const ExceptionMaker kArrayStoreMaker{vm::errors::kArrayStore.id, entry(makeArrayStore)};
const ExceptionMaker kClassCastMaker{vm::errors::kClassCast.id, entry(makeClassCast)};
const ExceptionMaker kNegativeArraySizeMaker{vm::errors::kNegativeArraySize.id, entry(makeNegativeArraySize)};

void initializeClass(Thread& thread, vm::Class* type) { static_cast<void>(vm::initializeClass(thread, *type)); }

Object* newMultiArray(Thread& thread, vm::Class* type, vm::Array* lengths) {
  const std::vector<int32_t> copied(lengths->elements<int32_t>().begin(), lengths->elements<int32_t>().end());
  return vm::newMultiArray(thread, *type, copied).value().get();
}

Object* newPrimitiveArray(Thread& thread, vm::Class* type, int32_t length) {
  return vm::newArray(thread, *type, length).value().get();
}

// Compiled code does the work of some native methods without a frame for them. If that work throws, this puts the
// native method on top of the stack trace, where the program expects it.
template <typename T>
static T inPlaceOf(vm::KnownMethod native, Thread& thread, vm::Result<T> outcome) {
  if (outcome.failed() && !vm::pendingIs(thread, vm::errors::kVirtualMachine)) {
    vm::HandleScope scope(thread);
    const vm::Handle<Object> exception = scope.hold(thread.takeException());
    if (vm::Method* method = native.resolve(thread).value()) vm::refillBacktraceIn(thread, exception, *method);
    thread.raise(exception);
  }
  return outcome.value();
}

Object* allocateInstance(Thread& thread, vm::Class* type) {
  vm::Result<Ref<Object>> outcome = vm::instantiate(thread, *type);
  // An exception from the class's initialiser already has the right stack trace.
  if (!vm::pendingIs(thread, vm::errors::kInstantiationException)) return outcome.value().get();
  return inPlaceOf(vm::known::Unsafe::allocateInstance, thread, outcome).get();
}

Object* cloneObject(Thread& thread, Object* original) {
  vm::HandleScope scope(thread);
  return inPlaceOf(vm::known::Object::clone, thread, vm::cloneObject(thread, scope.hold(Ref<Object>(original)))).get();
}

void copyArray(Thread& thread, Object* source, int32_t from, Object* target, int32_t to, int32_t count) {
  inPlaceOf(vm::known::System::arraycopy, thread,
            vm::copyArray(thread, Ref<Object>(source), from, Ref<Object>(target), to, count));
}

void enterContinuation(Thread& thread, Object* continuation, int32_t hasStarted, int32_t isVirtualThread) {
  vm::HandleScope scope(thread);
  const vm::Boundary boundary(thread, vm::firstFreeSlot(*thread.stack.frame));
  static_cast<void>(
      vm::enterContinuation(thread, scope.hold(Ref<Object>(continuation)), hasStarted != 0, isVirtualThread != 0));
}

int32_t yieldContinuation(Thread& thread) { return vm::yieldContinuation(thread).value(); }

float floatRemainder(float a, float b) { return std::fmod(a, b); }

// Scripting languages keep their integers in doubles, and fmod is slow because it takes a step for each bit. So whole
// numbers use the integer instruction.
double doubleRemainder(double a, double b) {
  constexpr double kExact = 0x1p53;  // below this, a double holds every integer
  if (!(std::abs(a) < kExact && std::abs(b) < kExact)) return std::fmod(a, b);
  const auto x = static_cast<int64_t>(a);
  const auto y = static_cast<int64_t>(b);
  if (y == 0 || static_cast<double>(x) != a || static_cast<double>(y) != b) return std::fmod(a, b);
  return std::copysign(static_cast<double>(x % y), a);
}

int32_t identityHashOrZero(Object* object) { return object != nullptr ? gc::identityHash(object) : 0; }

}  // namespace jit
