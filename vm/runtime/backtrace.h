// Records and reads the backtrace of a throwable. A backtrace is a compact list of methods and bcis, from which the JDK
// makes StackTraceElements only if the program asks for them.
#pragma once

#include "vm/model/members.h"
#include "vm/model/thread.h"

namespace vm {

struct CodePosition {
  Low<Method> method;
  int32_t bci;
};

// Records the current stack, without the throwable's own constructors. If the heap is full, the backtrace is empty.
void fillInBacktrace(Thread& thread, Handle<Object> throwable);

// The same, as if `native` were running on top of the current stack.
void refillBacktraceIn(Thread& thread, Handle<Object> throwable, Method& native);

// These two serve a preallocated OutOfMemoryError. The first reserves room for a backtrace in advance, so that the
// second can record one without allocating on the Java heap.
Result<> reserveBacktrace(Thread& thread, Handle<Object> throwable);
void fillInReservedBacktrace(Thread& thread, Ref<Object> throwable);

// These two read a recorded backtrace. The newest frame has index 0.
int32_t backtraceDepth(Ref<Object> throwable);
CodePosition backtracePosition(Ref<Array> backtrace, int32_t index);  // of the value of Throwable.backtrace
// Whether the exception was created in a hidden frame, which the backtrace omits. The backtrace must not be empty.
bool aroseInHiddenFrame(Ref<Object> throwable);

}  // namespace vm
