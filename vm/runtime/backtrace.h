// The stack traces of throwables.
#pragma once

#include "vm/model/members.h"
#include "vm/model/thread.h"

namespace vm {

struct CodePosition {
  Low<Method> method;
  int32_t bci;
};

// Records the current stack, less the throwable's own constructors. Without memory for it, records none.
void fillInBacktrace(Thread& thread, Handle<Object> throwable);

// The same, as if `native` were running on top of the current stack.
void refillBacktraceIn(Thread& thread, Handle<Object> throwable, Method& native);

// For an error that is made before it is needed: first reserves room, then records in it with no allocation.
Result<> reserveBacktrace(Thread& thread, Handle<Object> throwable);
void fillInReservedBacktrace(Thread& thread, Ref<Object> throwable);

// Reading what was recorded. The newest frame has index 0.
int32_t backtraceDepth(Ref<Object> throwable);
CodePosition backtracePosition(Ref<Object> throwable, int32_t index);
// Whether frames that stack traces leave out lay above the first position. The backtrace must not be empty.
bool aroseInHiddenFrame(Ref<Object> throwable);

}  // namespace vm
