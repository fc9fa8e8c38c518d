// What the layers below the interpreter may ask of it: to run a method, and to explain its frames.
// interpreter/services.cpp implements this.
#pragma once

#include <vector>

#include "vm/code/decoded_method.h"

namespace vm {

class ControlFlow;

class InterpreterServices {
 public:
  // Runs any kind of method, as `invoke` in interpreter/interpreter.h does.
  virtual Slot invoke(Thread& thread, Method& method, const Slot* arguments) = 0;
  // Ends the newest record's current instruction with this result, or with the pending exception, and goes on from
  // there. Returns what reaches the nearest boundary.
  virtual Slot continueAfterInstruction(Thread& thread, Slot result) = 0;

  // These two analyse the method's bytecode again, which is slow. Neither reaches a safepoint.
  virtual FrameMap& makeFrameMap(const Method& method, const DecodedMethod& code, const Instruction* ip) = 0;
  // Says where each entry of the operand stack is while the instruction runs, except those that it has popped.
  virtual std::vector<Operand> operandsDuring(const Method& method, const ControlFlow& flow, const DecodedMethod& code,
                                              const Instruction* ip) = 0;

 protected:
  ~InterpreterServices() = default;
};

}  // namespace vm
