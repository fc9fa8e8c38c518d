// Deoptimisation, and on-stack replacement: leaving a compiled frame from one of its slow paths. The rest
// of the method runs elsewhere, on top of the abandoned frame; then the stub pops that frame and hands the result to
// its caller.
#pragma once

#include "port/signals.h"
#include "vm/stack/compiled_frame.h"

namespace vm {
struct Thread;
}

namespace jit {

void deoptimize(vm::Thread& thread, vm::SavedRegisters& registers);
void deoptimizeAfterCall(vm::Thread& thread, vm::SavedRegisters& registers);
// Though nothing is wrong with the code.
void leaveToInterpreter(vm::Thread& thread, vm::SavedRegisters& registers);
void deoptimizeIfInvalid(vm::Thread& thread, vm::SavedRegisters& registers);
// The pending exception is thrown at the site.
void throwFromSlowPath(vm::Thread& thread, vm::SavedRegisters& registers);
// On-stack replacement: goes on from a loop header in better code for the same header.
void transferToLoop(vm::Thread& thread, vm::SavedRegisters& registers, const void* code);

// How many deoptimised frames of the method lie on the thread's stack.
int deoptimizedFramesOf(const vm::Thread& thread, const vm::Method& method);
// Turns a fault at an implicit null check, or in a mapped file that has been cut off, into a deoptimisation. The
// interpreter then makes the access again, and throws.
bool handleFault(port::SignalContext& context);
// With the world stopped: makes each call of the code deoptimise when it returns.
void patchCallsToDeoptimize(vm::CompiledMethod& code);

}  // namespace jit
