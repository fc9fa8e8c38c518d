// The events that the interpreter and compiled code both fire. None of these reaches a safepoint.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

// Before any class is loaded: disables those that nobody has asked for, so that no code is made for them.
void disableUnwantedEvents();
bool watchesMethods();
// A JIT intrinsic stands for calls that it does not make, so there are none while this holds.
bool watchesJdkMethods();
// Sets Method::isWatched.
void considerMethods(Class& type);

void announceEntry(Thread& thread, const Method& method);
void announceExit(Thread& thread, const Method& method, bool isByException);
void announceThrow(Thread& thread, const Object* exception);
void announceCatch(Thread& thread, const Object* exception, const Method& method, int32_t handlerBci);

// Thread::raise, for an exception that was not on its way already.
inline Thrown throwAnew(Thread& thread, Ref<Object> exception) {
  announceThrow(thread, exception.get());
  return thread.raise(exception);
}

}  // namespace vm
