// The entry points of the interpreter. Each of them throws by leaving an exception pending on the thread.
#pragma once

#include <span>

#include "vm/model/members.h"
#include "vm/model/object.h"
#include "vm/model/thread.h"
#include "vm/stack/interpreted_frame.h"

namespace vm {

// Runs any kind of method, with no dispatch and no class initialisation. The arguments are copied before the first
// safepoint. Thread::stack.exitSp is saved, and is the same again on return.
Slot invoke(Thread& thread, Method& method, const Slot* arguments, BoundaryKind caller = BoundaryKind::Upcall);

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

// Pushes one interpreter frame for each state of a deoptimised frame, on top of a Boundary. `states` is outermost
// first, and all but the last are in the call at their bci. It reaches no safepoint. The compiled frame that is being
// replaced must already be gone from the boundary's run.
void pushFrames(Thread& thread, std::span<const ExecutionState> states);
// Goes on in the newest record as `how` says, until a result or an exception reaches the nearest boundary.
Slot resumeInInterpreter(Thread& thread, Resumption how, Slot result = {});

// Returns the bci of the handler in `method` for the pending exception, or -1. This may load a catch type, and if that
// fails, the new error replaces the pending exception.
int findHandler(Thread& thread, Method& method, int bci);

// Whether a call instruction may have copied the method's body, which it does for the most trivial ones.
bool mayBeCalledWithoutFrame(Method& method);
// Has the calls in a body be linked again when they next run. The world must be stopped.
void forgetQuickenedCalls(Method& body);

class InterpreterServices;
InterpreterServices& interpreterServices();

}  // namespace vm
