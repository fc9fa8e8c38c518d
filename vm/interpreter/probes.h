// The interpreter's work for a debugger: probes/interests.h has the design.
#pragma once

#include "vm/classfile/bytecode.h"
#include "vm/interpreter/instruction.h"
#include "vm/probes/interests.h"
#include "vm/support/function_ref.h"

namespace vm {

// In a probe, x is its interests, and b is the first free slot of the operand stack.
Handler probeHandler();
uint32_t interestsAt(Op op);

// Whether a debugger has a breakpoint at a bci from `start` up to `end`.
bool hasBreakpointIn(const Method& body, int start, int end);

// Runs a native method, whose record is the newest, between the events of its entry and exit.
Slot runNativeWithEvents(Thread& thread, FunctionRef<Slot()> run);

// Unwinding calls these for the newest frame, in a thread with one of the interests of kUnwinding. If one returns an
// instruction, a debugger has ended the frame: the exception is gone, and the interpreter goes on there.
const Instruction* probeThrow(Thread& thread);
void probeCatch(Thread& thread, const Instruction* handler);
const Instruction* probeUnwoundFrame(Thread& thread);

// Runs `link`. A thread that is stepping does not step into the Java code that this may call, such as a class loader's.
template <typename Link>
auto withoutSteps(Thread& thread, Link link) {
  const bool wasHiding = thread.debugging.hidesSteps;
  thread.debugging.hidesSteps |= hasInterest(thread, interest::kStep);
  auto linked = link();
  thread.debugging.hidesSteps = wasHiding;
  return linked;
}

}  // namespace vm
