// The entry points of the interpreter. Each of them throws by leaving an exception pending on the thread.
#pragma once

#include <span>

#include "vm/model/members.h"
#include "vm/model/object.h"
#include "vm/model/thread.h"

namespace vm {

// Runs any kind of method, with no dispatch and no class initialisation. The arguments are copied before the first
// safepoint. Thread::stack.exitSp is saved, and is the same again on return.
Slot invoke(Thread& thread, Method& method, const Slot* arguments);

// Returns the method to which a linker (Method::isLinker) passes the call, with the same arguments except for a
// trailing MemberName. Returns null if the call must throw; calling `invoke` on the linker then throws the exception.
Method* targetOfLinker(const Method& linker, const Slot* arguments);

// A frame for the interpreter to take over. Dead slots must be zero.
struct ExecutionState {
  Method* method;
  int bci;
  std::span<const Slot> locals;
  std::span<const Slot> monitors;  // held by the thread, outermost first, with a synchronized method's own
  std::span<const Slot> stack;     // for a frame that is in a call, without the arguments
};

enum class Resumption : uint8_t {
  Execute,    // run the instruction at bci
  AfterCall,  // the invoke at bci has returned `result`; the stack is without its arguments
  Throw,      // the pending exception was thrown at bci; the stack does not matter
};

// Finishes a deoptimised frame: it pushes one interpreter frame for each state, runs until the outermost returns, and
// gives that result. `states` is outermost first. `how` applies to the last state; the others are in the call at their
// bci. Everything is copied before the first safepoint. The compiled frame that is being replaced must already be gone
// from the run that Thread::stack.exitSp describes.
Slot resumeInInterpreter(Thread& thread, std::span<const ExecutionState> states, Resumption how, Slot result = {});

// Returns the bci of the handler in `method` for the pending exception, or -1. This may load a catch type, and if that
// fails, the new error replaces the pending exception.
int findHandler(Thread& thread, Method& method, int bci);

class InterpreterServices;
InterpreterServices& interpreterServices();

}  // namespace vm
