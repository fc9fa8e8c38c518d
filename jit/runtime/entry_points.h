// The crossings between C++ and compiled code: calls in each direction, and the handlers of slow paths.
#pragma once

#include "jit/x64/stubs.h"
#include "vm/model/object.h"

namespace jit {

RuntimeEntries runtimeEntries();
// Calls compiled code from C++; an exception is left pending.
vm::Slot callCompiled(vm::Thread& thread, vm::Method& method, vm::Slot* arguments);
vm::Slot callLoopEntry(vm::Thread& thread, const void* code, const vm::Slot* slots);
// A result, or else the pending exception, as compiled code receives it.
CallResult toCompiledResult(vm::Thread& thread, const vm::Method& method, vm::Slot result);

}  // namespace jit
