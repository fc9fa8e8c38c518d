// Exceptions. ExceptionThrown and ExceptionCaught are disabled unless they are hooked or reserved before the VM starts.
#pragma once

#include "hooks/subjects.h"

namespace hooks {

// The VM itself is about to make and throw an exception.
struct VmThrowing {
  const char* className;  // with slashes
};

// Bytecode, native code or the VM throws. A `finally` block that passes an exception on throws it again.
struct ExceptionThrown {
  vm::Thread* thread;
  const vm::Class* type;
};

// A handler is about to run.
struct ExceptionCaught {
  vm::Thread* thread;
  const vm::Class* type;
  const vm::Method* method;
  int32_t handlerBci;
};

// A thread's handler for uncaught exceptions is about to run.
struct ExceptionUncaught {
  const char* className;  // with slashes
};

}  // namespace hooks
