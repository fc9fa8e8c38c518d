// A failed resolution must fail in the same way ever after (JVMS 5.4.3). The error object itself cannot be kept: its
// stack trace would be wrong for later uses, and would keep the first caller's classes alive.
#pragma once

#include <cstdint>

#include "vm/model/class.h"
#include "vm/model/result.h"

namespace vm {

struct SavedError {
  Low<Method> constructor;  // takes the message
  Low<const char> message;  // in modified UTF-8, or null
  uint32_t messageLength;
  Low<const SavedError> cause;
};

// In the arena of `keeper`. Keeps no other loader alive, and runs no Java code.
const SavedError& saveError(Ref<Object> error, Loader& keeper);
// Throws a new error like the saved one.
Thrown raiseSaved(Thread& thread, const SavedError& saved);

}  // namespace vm
