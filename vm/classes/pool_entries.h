// Reads and records the outcome of resolving a constant pool entry.
//
// ConstantPool::Entry::resolved is 0 until the entry is resolved. It then points to a Class, Field, Method or Root,
// depending on the tag. If resolution failed, it has kFailedBit set and points to the SavedError that every later
// attempt must throw (JVMS 5.4.3). A field or method entry saves no error, because repeating the lookup gives the same
// one.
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

// Threads may race to resolve an entry. The first outcome wins, and every thread gets that outcome back.
template <typename T>
T* recordResolved(const Class& user, uint16_t index, T* value) {
  compareAndSet(user.pool.entries[index].resolved, 0, lowAddress(value));
  return resolvedAs<T>(user, index);
}

inline const SavedError& savePending(const Thread& thread, const Class& user) {
  return saveError(Ref<Object>(thread.pendingException), *user.loader);
}

// Calls `resolve` if the entry has no outcome yet. Only a LinkageError is saved; after any other exception, such as an
// OutOfMemoryError, a later attempt may still succeed.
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
