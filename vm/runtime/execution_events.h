// Fires the method and exception events that the interpreter and compiled code share. None of these functions reaches a
// safepoint.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

// Call this before any class is loaded. It disables each of these events that no listener has asked for, so that no
// code is generated to fire it.
void disableUnwantedEvents();
bool watchesMethods();
// While this is true the compiler uses no intrinsics, because an intrinsic would skip the events of the calls it
// replaces.
bool watchesJdkMethods();
// Asks the listeners which of a new class's methods they want events for, and sets Method::isWatched on those.
void considerMethods(std::span<Method> identities);

void fireMethodEntered(Thread& thread, const Method& method);
void fireMethodExited(Thread& thread, const Method& method, bool isByException);
void fireExceptionThrown(Thread& thread, const Object* exception);
void fireExceptionCaught(Thread& thread, const Object* exception, const Method& method, int32_t handlerBci);

// Throws an exception and fires ExceptionThrown. To pass on an exception that is already propagating, use
// Thread::raise.
inline Thrown throwAnew(Thread& thread, Ref<Object> exception) {
  fireExceptionThrown(thread, exception.get());
  return thread.raise(exception);
}

}  // namespace vm
