// Turns positions in code into java.lang.StackTraceElement objects.
#pragma once

#include "vm/runtime/backtrace.h"

namespace vm {

Result<> fillStackTraceElement(Thread& thread, Handle<Object> element, CodePosition position);
// Returns a StackTraceElement[]. The caller must keep the methods' classes from being unloaded meanwhile.
Result<Ref<Array>> newStackTrace(Thread& thread, std::span<const CodePosition> positions);

}  // namespace vm
