// The events of Java threads. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC("thread", "The life of Java threads.");

HOOKS_EVENT(ThreadStarting, "On the thread that has called Thread.start, before the new thread runs.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(vm::Thread*, started);
};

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

HOOKS_EVENT(SleepEnded, "A platform thread has woken from Thread.sleep.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(int64_t, requestedNanos);
  HOOKS_FIELD(int64_t, nanos);
};

HOOKS_EVENT(ParkEnded, "LockSupport.park has found no permit, and has now stopped blocking its platform thread.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(int64_t, timeoutNanos, "0 if there is none");
  HOOKS_FIELD(int64_t, deadlineMillis, "since 1970; 0 if there is none");
  HOOKS_FIELD(int64_t, nanos);
};

}  // namespace hooks
