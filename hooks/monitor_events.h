// The events of the locks of Java objects. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC("monitor", "The locks of Java objects, on their slow paths. `type` is the class of the object.");

HOOKS_EVENT(MonitorContended, "Spinning has not won a lock, so the thread is about to block.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const vm::Class*, type);
  HOOKS_FIELD(vm::Thread*, owner, "null if it has just let go");
};

HOOKS_EVENT(MonitorAcquired, "The thread has the lock for which it blocked.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const vm::Class*, type);
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(uintptr_t, address, "of the object, until a collection moves it");
};

HOOKS_EVENT(MonitorWaitStarted, "Object.wait is about to give up the lock.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const vm::Class*, type);
  HOOKS_FIELD(int64_t, timeoutMillis, "0 is for ever");
};

HOOKS_EVENT(MonitorWaitEnded, "Object.wait has the lock again.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const vm::Class*, type);
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(bool, wasNotified);
  HOOKS_FIELD(uintptr_t, address, "of the object, until a collection moves it");
};

}  // namespace hooks
