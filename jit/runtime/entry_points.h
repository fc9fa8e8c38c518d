// The C functions that compiled code calls. References arrive and return as full pointers.
#pragma once

#include "jit/x64/stubs.h"
#include "vm/model/object.h"

namespace jit {

template <typename Function>
const void* entry(Function* function) {
  return reinterpret_cast<const void*>(function);
}

// `function` returns the exception that a bytecode is to throw, or leaves pending what kept it from making one.
struct ExceptionMaker {
  const char* className;
  const void* function;
};
extern const ExceptionMaker kNullPointerMaker;
extern const ExceptionMaker kDivisionByZeroMaker;
extern const ExceptionMaker kArrayIndexMaker;         // of the index and the length
extern const ExceptionMaker kArrayStoreMaker;         // of the value
extern const ExceptionMaker kClassCastMaker;          // of the object and the class
extern const ExceptionMaker kNegativeArraySizeMaker;  // of the length

// These leave an exception pending.
void initializeClass(vm::Thread& thread, vm::Class* type);
vm::Object* newMultiArray(vm::Thread& thread, vm::Class* type, vm::Array* lengths);
vm::Object* allocateInstance(vm::Thread& thread, vm::Class* type);
vm::Object* cloneObject(vm::Thread& thread, vm::Object* original);
void copyArray(vm::Thread& thread, vm::Object* source, int32_t from, vm::Object* target, int32_t to, int32_t count);

// Leaves.
float floatRemainder(float a, float b);
double doubleRemainder(double a, double b);
int32_t identityHashOrZero(vm::Object* object);

RuntimeEntries runtimeEntries();
// Calls compiled code from C++; an exception is left pending.
vm::Slot callCompiled(vm::Thread& thread, vm::Method& method, vm::Slot* arguments);
vm::Slot callLoopEntry(vm::Thread& thread, const void* code, const vm::Slot* slots);
// A result, or else the pending exception, as compiled code receives it.
CallResult toCompiledResult(vm::Thread& thread, const vm::Method& method, vm::Slot result);

}  // namespace jit
