// The events of exceptions. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC("exception",
            "Exceptions. ExceptionThrown and ExceptionCaught are disabled unless they are hooked or reserved before "
            "the VM starts.");

HOOKS_EVENT(VmThrowing, "The VM itself is about to make and throw an exception.") {
  HOOKS_FIELD(const char*, className, "with slashes");
};

HOOKS_EVENT(ExceptionThrown,
            "Bytecode, native code or the VM throws. A `finally` block that passes an exception on throws it again.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const vm::Class*, type);
};

HOOKS_EVENT(ExceptionCaught, "A handler is about to run.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const vm::Class*, type);
  HOOKS_FIELD(const vm::Method*, method);
  HOOKS_FIELD(int32_t, handlerBci);
};

HOOKS_EVENT(ExceptionUncaught, "A thread's handler for uncaught exceptions is about to run.") {
  HOOKS_FIELD(const char*, className, "with slashes");
};

}  // namespace hooks
