// The locks of Java objects, on their slow paths. `type` is the class of the object.
#pragma once

#include "hooks/subjects.h"

namespace hooks {

// Spinning has not won a lock, so the thread is about to block.
struct MonitorContended {
  vm::Thread* thread;
  const vm::Class* type;
  vm::Thread* owner;  // null if it has just let go
};

// The thread has the lock for which it blocked.
struct MonitorAcquired {
  vm::Thread* thread;
  const vm::Class* type;
  int64_t nanos;
};

// Object.wait is about to give up the lock.
struct MonitorWaitStarted {
  vm::Thread* thread;
  const vm::Class* type;
  int64_t timeoutMillis;  // 0 is for ever
};

// Object.wait has the lock again.
struct MonitorWaitEnded {
  vm::Thread* thread;
  const vm::Class* type;
  int64_t nanos;
  bool wasNotified;
};

}  // namespace hooks
