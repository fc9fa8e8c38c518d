// The C functions that compiled code calls for what is too long to do inline. References arrive and return as full
// pointers.
#pragma once

#include "vm/known/tables/members.h"
#include "vm/model/thread.h"

namespace jit {

template <typename Function>
const void* entry(Function* function) {
  return reinterpret_cast<const void*>(function);
}

// `function` returns the exception that a failed check is to throw. If making it fails, the function returns null and
// leaves that error pending. The comments below give the arguments that follow the thread.
struct ExceptionMaker {
  vm::ClassId type;
  const void* function;
};
extern const ExceptionMaker kNullPointerMaker;
extern const ExceptionMaker kDivisionByZeroMaker;
extern const ExceptionMaker kArrayIndexMaker;         // the index and the length
extern const ExceptionMaker kArrayStoreMaker;         // the value
extern const ExceptionMaker kClassCastMaker;          // the object and the class
extern const ExceptionMaker kNegativeArraySizeMaker;  // the length
// The runtime fires an event for each exception that it makes. While that is watched, no exception may be optimised
// away.
bool areThrowsWatched();

// These may reach a safepoint, and report failure by leaving an exception pending.
void initializeClass(vm::Thread& thread, vm::Class* type);
vm::Object* newMultiArray(vm::Thread& thread, vm::Class* type, vm::Array* lengths);
vm::Object* newPrimitiveArray(vm::Thread& thread, vm::Class* type, int32_t length);
vm::Object* allocateInstance(vm::Thread& thread, vm::Class* type);
vm::Object* cloneObject(vm::Thread& thread, vm::Object* original);
void copyArray(vm::Thread& thread, vm::Object* source, int32_t from, vm::Object* target, int32_t to, int32_t count);
void enterContinuation(vm::Thread& thread, vm::Object* continuation, int32_t hasStarted, int32_t isVirtualThread);
int32_t yieldContinuation(vm::Thread& thread);

// A leaf, which neither reaches a safepoint nor throws.
int32_t identityHashOrZero(vm::Object* object);

}  // namespace jit
