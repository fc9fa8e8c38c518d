// Lock reservation: while only one thread locks the instances of a class, it takes their locks with a plain store
// instead of a compare-and-swap. Most uses of StringBuffer, Vector and Hashtable are like that.
//
// The reservation is the class's, and only says how a free lock is taken. An object's header still names its owner, or
// nobody, so releasing a lock, waiting and every tool are as they are without it.
#pragma once

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

bool takeUnsharedLock(Thread& thread, Object* object);

// Makes the thread the owner of the object's lock if nobody is. It never reaches a safepoint.
inline bool takeFreeLock(Thread& thread, Object* object) {
  if (acquire(object->type().locks.reserver) != LockReservation::kShared) return takeUnsharedLock(thread, object);
  return compareAndSet(object->lockOwner, 0, thread.lockId);
}

// Compiled code has had to call the runtime for a lock of this class. If that happens often, the thread reserves it.
void noteSlowLock(Thread& thread, Class& type);

}  // namespace vm
