// Events in the life of the VM, its threads and its classes.
#pragma once

#include <string_view>

namespace vm {
struct Class;
struct Thread;
}  // namespace vm

namespace hooks {

// A class has been defined, and is not linked yet. Listeners must not reach a safepoint.
struct ClassLoaded {
  const vm::Class* type;
  std::string_view source;
};

// With the world stopped, just before the class's metadata is freed.
struct ClassUnloaded {
  const vm::Class* type;
};

// On the thread itself, before it runs any Java code and after it has run the last.
struct ThreadStarted {
  vm::Thread* thread;
};
struct ThreadEnding {
  vm::Thread* thread;
};

}  // namespace hooks
