// The ways into the interpreter. Each reports an exception by leaving it pending.
#pragma once

#include <span>

#include "vm/model/members.h"
#include "vm/model/object.h"
#include "vm/model/thread.h"

namespace vm {

// Runs any kind of method, with no dispatch and no class initialisation. The arguments are copied before the first
// safepoint. Thread::stack.exitSp is saved, and is the same again on return.
Slot invoke(Thread& thread, Method& method, const Slot* arguments);

// The method that a linker (Method::isLinker) goes on to, with the same arguments less a trailing MemberName.
// Null if the call must throw, which `invoke` on the linker then does.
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

// Runs frames to the end of the outermost, which comes first, and gives its result. `how` is about the last frame;
// the others are in the call at their bci. Everything is copied before the first safepoint. The compiled frame that
// these replace must be gone from the run that Thread::stack.exitSp describes.
Slot resumeInInterpreter(Thread& thread, std::span<const ExecutionState> states, Resumption how, Slot result = {});

// The handler in `method` for the pending exception, or -1. It may load classes, and replace the exception.
int findHandler(Thread& thread, Method& method, int bci);

class InterpreterServices;
InterpreterServices& interpreterServices();

}  // namespace vm
