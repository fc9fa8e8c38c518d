// The life of Java threads.
#pragma once

#include "hooks/subjects.h"

namespace hooks {

// On the thread itself, before it runs the program's code.
struct ThreadStarted {
  vm::Thread* thread;
  const char* name;
};

// On the thread itself, after it has run its last Java code.
struct ThreadEnding {
  static constexpr bool kLastAgentFirst = true;
  vm::Thread* thread;
};

// A thread starts or stops blocking, waiting or sleeping. Fires on that thread, or on the one that notifies it.
struct ThreadStatusChanged {
  vm::Thread* thread;
  vm::JavaStatus status;  // the thread-state bits of JVMTI
};

}  // namespace hooks
