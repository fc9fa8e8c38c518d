// Saves the error of a failed resolution, because every later attempt must fail with the same error (JVMS 5.4.3). The
// error object itself cannot be kept: its stack trace would be wrong for later attempts, and would keep the first
// caller's classes alive.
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

// Saves the error in the arena of `keeper`. This keeps no other loader alive, and runs no Java code.
const SavedError& saveError(Ref<Object> error, Loader& keeper);
// Throws a new error like the saved one.
Thrown raiseSaved(Thread& thread, const SavedError& saved);

}  // namespace vm
