// The life of the VM.
#pragma once

#include "hooks/subjects.h"

namespace hooks {

// Once, on the main thread, before any Java code has run. Threads can be bound from now on.
struct VmStarted {
  static constexpr bool kFiresOnce = true;
  vm::Thread* thread;
};

// Once, when the class library is ready and the main class is about to be loaded.
struct VmInitialized {
  static constexpr bool kFiresOnce = true;
  vm::Thread* thread;
};

// The thread is about to get an OutOfMemoryError.
struct OutOfMemory {
  const char* message;
};

// SIGQUIT has come. Fires on the thread that dispatches signals.
struct QuitRequested {
  vm::Thread* thread;
};

// Once, after the shutdown hooks and just before the process ends. Other threads may still be running.
struct VmExiting {
  static constexpr bool kFiresOnce = true;
  static constexpr bool kLastAgentFirst = true;
  int32_t status;
};

}  // namespace hooks
