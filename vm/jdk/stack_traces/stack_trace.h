// Turning positions in code into java.lang.StackTraceElements.
#pragma once

#include "vm/runtime/backtrace.h"

namespace vm {

Result<> fillStackTraceElement(Thread& thread, Handle<Object> element, CodePosition position);
// A StackTraceElement[]. The caller sees to it that the methods' classes stay alive.
Result<Ref<Array>> newStackTrace(Thread& thread, std::span<const CodePosition> positions);

}  // namespace vm
