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

// Unwinding calls these for the newest frame, in a thread with one of the interests of kUnwinding. A result that is not
// null is where the interpreter goes on, with no exception pending: in the handler, or to end the frame for a debugger.
const Instruction* probeThrow(Thread& thread);
const Instruction* probeCatch(Thread& thread, const Instruction* handler);
const Instruction* probeUnwoundFrame(Thread& thread);

// While this lasts, a thread that is stepping does not step into the Java code that links an instruction.
class HiddenSteps {
 public:
  explicit HiddenSteps(Thread& thread)
      : thread_(thread), wasHiding_(std::exchange(thread.debugging.hidesSteps, true)) {}
  ~HiddenSteps() { thread_.debugging.hidesSteps = wasHiding_; }
  HiddenSteps(const HiddenSteps&) = delete;
  HiddenSteps& operator=(const HiddenSteps&) = delete;

 private:
  Thread& thread_;
  bool wasHiding_;
};

}  // namespace vm
