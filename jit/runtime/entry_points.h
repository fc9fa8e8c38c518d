// The crossings between C++ and compiled code: calls in each direction, and the handlers of slow paths.
#pragma once

#include "jit/x64/stubs.h"
#include "vm/model/members.h"
#include "vm/model/object.h"
#include "vm/support/function_ref.h"

namespace jit {

RuntimeEntries runtimeEntries();
// Calls compiled code from C++; an exception is left pending.
vm::Slot callCompiled(vm::Thread& thread, vm::Method& method, vm::Slot* arguments);
vm::Slot callLoopEntry(vm::Thread& thread, const void* code, const vm::Slot* slots);
// A result, or else the pending exception, as compiled code receives it.
CallResult toCompiledResult(vm::Thread& thread, vm::Type type, vm::Slot result);
// Makes a slow path end by returning the result to the return address at `exitSp`.
void leaveWith(vm::SavedRegisters& registers, uintptr_t exitSp, CallResult result);

// Copies a frozen run of frames onto the stack, and calls `slowPath` as a slow path of the newest of them.
vm::Slot thawFrames(vm::Thread& thread, vm::Bytes frames, vm::Type result,
                    vm::FunctionRef<void(vm::SavedRegisters&)> slowPath);
// The rest of the slow path that locks an object, for a frame that was frozen in it with the registers `frozen`.
void finishLocking(vm::Thread& thread, const vm::SavedRegisters& frozen, vm::SavedRegisters& registers);

}  // namespace jit
