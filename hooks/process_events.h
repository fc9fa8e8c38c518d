// The events of the start and end of the VM. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC("process", "The life of the VM.");

HOOKS_EVENT(VmStarted, "Once, on the main thread, before any Java code has run. Threads can be bound from now on.") {
  HOOKS_FIRES_ONCE;
  HOOKS_FIELD(vm::Thread*, thread);
};

HOOKS_EVENT(VmInitialized, "Once, when the class library is ready and the main class is about to be loaded.") {
  HOOKS_FIRES_ONCE;
  HOOKS_FIELD(vm::Thread*, thread);
};

HOOKS_EVENT(OutOfMemory, "The thread is about to get an OutOfMemoryError.") {
  HOOKS_FIELD(const char*, message);
  HOOKS_FIELD(bool, isOfJavaMemory, "true for the heap and metadata, and false for threads and native memory");
};

HOOKS_EVENT(QuitRequested, "SIGQUIT has come. Fires on the thread that dispatches signals.") {
  HOOKS_FIELD(vm::Thread*, thread);
};

HOOKS_EVENT(VmExiting,
            "Once, after the shutdown hooks and just before the process ends. Other threads may still be running.") {
  HOOKS_FIRES_ONCE;
  HOOKS_LAST_AGENT_FIRST;
  HOOKS_FIELD(int32_t, status);
};

}  // namespace hooks
