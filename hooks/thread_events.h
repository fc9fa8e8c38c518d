// The events of Java threads. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC("thread", "The life of Java threads.");

HOOKS_EVENT(ThreadStarted, "On the thread itself, before it runs the program's code.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const char*, name);
};

HOOKS_EVENT(ThreadEnding, "On the thread itself, after it has run its last Java code.") {
  HOOKS_LAST_AGENT_FIRST;
  HOOKS_FIELD(vm::Thread*, thread);
};

HOOKS_EVENT(
    ThreadStatusChanged,
    "A thread starts or stops blocking, waiting or sleeping. Fires on that thread, or on the one that notifies it.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(vm::JavaStatus, status, "the thread-state bits of JVMTI");
};

}  // namespace hooks
