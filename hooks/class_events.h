// The events of classes. hooks/declarations.h explains the notation.
#pragma once

#include "hooks/declarations.h"

namespace hooks {

HOOKS_TOPIC("class", "The life of a class.");

HOOKS_EVENT(ClassFileRead,
            "A class file is about to be parsed. A replacement is copied before the thread's next event.") {
  HOOKS_FIELD(vm::Thread*, thread);
  HOOKS_FIELD(const char*, name, "with slashes; empty if only the file says");
  HOOKS_RESULT(const uint8_t*, bytes);
  HOOKS_RESULT(size_t, length);
};

HOOKS_EVENT(ClassLoaded, "A class has been defined, and is not linked yet.") {
  HOOKS_FIELD(const vm::Class*, type);
  HOOKS_FIELD(const char*, source);
  HOOKS_FIELD(int64_t, nanos, "since its class file was read; includes loading its supertypes");
};

HOOKS_EVENT(ClassLinked, "A class has been verified and linked.") { HOOKS_FIELD(const vm::Class*, type); };

HOOKS_EVENT(ClassInitialized, "A class's initialiser has ended, with those of its supertypes that it caused.") {
  HOOKS_FIELD(const vm::Class*, type);
  HOOKS_FIELD(int64_t, nanos);
  HOOKS_FIELD(bool, hasFailed);
};

HOOKS_EVENT(ClassUnloaded, "A class's metadata is about to be freed. The world is stopped.") {
  HOOKS_FIELD(const vm::Class*, type);
};

}  // namespace hooks
