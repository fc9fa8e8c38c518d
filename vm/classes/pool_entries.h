// Reading and recording the outcome of resolving an entry of a constant pool.
//
// A resolved pool entry holds a Class, Field, Method or Root, as its tag says; or, with its lowest bit set, the
// SavedError that every later attempt must throw too. A field or method needs none: looking again gives the same error.
#pragma once

#include "vm/classes/saved_error.h"
#include "vm/model/loader.h"
#include "vm/runtime/exceptions.h"

namespace vm {

constexpr uint32_t kFailedBit = 1;

template <typename T>
T* resolvedAs(const Class& user, uint16_t index) {
  uint32_t address = acquire(user.pool.entries[index].resolved);
  return (address & kFailedBit) != 0 ? nullptr : fromLowAddress<T>(address);
}

// The first outcome to be recorded stands.
template <typename T>
T* recordResolved(const Class& user, uint16_t index, T* value) {
  compareAndSet(user.pool.entries[index].resolved, 0, lowAddress(value));
  return resolvedAs<T>(user, index);
}

inline const SavedError& savePending(const Thread& thread, const Class& user) {
  return saveError(Ref<Object>(thread.pendingException), *user.loader);
}

template <typename T, typename F>
Result<T*> resolveOnce(Thread& thread, Class& user, uint16_t index, F&& resolve) {
  uint32_t& entry = user.pool.entries[index].resolved;
  if (acquire(entry) == 0) {
    if (T* value = resolve().value()) {
      recordResolved(user, index, value);
    } else {
      if (!pendingIs(thread, errors::kLinkage)) return Thrown{};
      if (compareAndSet(entry, 0, lowAddress(&savePending(thread, user)) | kFailedBit)) return Thrown{};
      thread.takeException();
    }
  }
  if (T* value = resolvedAs<T>(user, index)) return value;
  return raiseSaved(thread, *fromLowAddress<SavedError>(acquire(entry) & ~kFailedBit));
}

}  // namespace vm
