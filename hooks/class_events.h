// The life of a class.
#pragma once

#include "hooks/subjects.h"

namespace hooks {

// A class file is about to be parsed. A replacement is copied before the thread's next event.
struct ClassFileRead {
  vm::Thread* thread;
  const char* name;      // with slashes; empty if only the file says
  const uint8_t* bytes;  // result
  size_t length;         // result
};

// A class has been defined, and is not linked yet.
struct ClassLoaded {
  const vm::Class* type;
  const char* source;
};

// A class has been verified and linked.
struct ClassLinked {
  const vm::Class* type;
};

// A class's initialiser has ended, with those of its supertypes that it caused.
struct ClassInitialized {
  const vm::Class* type;
  int64_t nanos;
  bool hasFailed;
};

// A class's metadata is about to be freed. The world is stopped.
struct ClassUnloaded {
  const vm::Class* type;
};

}  // namespace hooks
