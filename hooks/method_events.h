// The events of calls. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC(
    "method",
    "Calls. MethodEntered and MethodExited are disabled unless they are hooked or reserved before the VM starts.");

HOOKS_EVENT(MethodConsidered,
            "A method's class is being loaded, and listeners may ask that the method fire events for its calls. A "
            "method that nobody asks for runs at full speed. An agent that listens for calls, but not for this event, "
            "asks for all methods. Each agent also hears of the methods that the others ask for.") {
  HOOKS_FIELD(const vm::Method*, method);
  HOOKS_RESULT(bool, isWatched, "set it, and never clear it");
};

HOOKS_EVENT(
    MethodEntered,
    "A watched method has begun, be it interpreted, compiled, inlined or native. A synchronized one has its lock.") {
  HOOKS_TIMED_EVERY(64);
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const vm::Method*, method);
};

HOOKS_EVENT(MethodExited, "A watched method is about to return, or to pass an exception on.") {
  HOOKS_LAST_AGENT_FIRST;
  HOOKS_TIMED_EVERY(64);
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const vm::Method*, method);
  HOOKS_FIELD(bool, isByException);
};

HOOKS_EVENT(NativeBound, "A JNI method has been given its C function, by its name or by RegisterNatives.") {
  HOOKS_FIELD(const vm::Method*, method);
  HOOKS_RESULT(void*, function);
};

}  // namespace hooks
