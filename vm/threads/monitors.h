// Java monitors: synchronized, Object.wait and Object.notify.
//
// These are thin locks. The owner and the recursion count are always in the object's header, so an uncontended lock
// costs at most one compare-and-swap. A lock is inflated only when threads must queue. A Monitor in a side table then
// holds the queues, and gc::kInflatedFlag in the header makes the owner look there when it unlocks. Ownership never
// moves to the Monitor, so the Monitor can be deleted as soon as no thread is using it.
#pragma once

#include <cstdint>

#include "vm/threads/lock_reservation.h"

namespace vm {

// Object::lockRecursions counts entries after the first. An entry that finds it at the limit moves a batch of the count
// to the Monitor, and an exit that finds it at the refill mark takes a batch back, if there is one. So however deep a
// recursion goes, nearly all of its entries and exits touch only the header.
constexpr uint8_t kRecursionLimit = 255;
constexpr uint8_t kRecursionRefillMark = 128;

// A first-in, first-out queue of threads. A thread is in at most one queue, so the links are in its MonitorWaiter.
struct MonitorQueue {
  MonitorWaiter* first;
  MonitorWaiter* last;

  void append(MonitorWaiter& waiter);
  void remove(const MonitorWaiter& waiter);
};

struct Monitor {
  Object* object;
  Monitor* next;  // in its chain of the table
  MonitorQueue entering;
  MonitorQueue enteringVirtual;  // those that have unmounted
  MonitorQueue waiting;
  uint32_t users;            // threads that are entering or waiting; at 0 the Monitor is deleted
  uint64_t extraRecursions;  // while there are any, the owner is one of the users
  uint32_t rootPlace;        // of `object`, in the RootList of its part of the table
};

// The fast path, for a lock that is free or that the thread already owns. If it returns false, it has changed nothing.
inline bool tryEnterMonitor(Thread& thread, Object* object) {
  if (object->lockOwner != thread.lockId) return takeFreeLock(thread, object);
  if (object->lockRecursions == kRecursionLimit) return false;
  ++object->lockRecursions;
  return true;
}

// Tries everything short of blocking, once tryEnterMonitor has failed. Never reaches a safepoint.
bool enterMonitorSoon(Thread& thread, Ref<Object> object);
void blockToEnterMonitor(Thread& thread, Ref<Object> object);
// The same, for a caller that has fired tool_events::MonitorEntering itself.
void queueForMonitor(Thread& thread, Handle<Object> object);

inline void enterMonitor(Thread& thread, Ref<Object> object) {  // may block
  if (!tryEnterMonitor(thread, object.get()) && !enterMonitorSoon(thread, object)) blockToEnterMonitor(thread, object);
}
// Never reaches a safepoint. False if the thread is not the owner.
bool releaseMonitor(Thread& thread, Ref<Object> object);
// The same, throwing IllegalMonitorStateException.
Result<> exitMonitor(Thread& thread, Ref<Object> object);
// For code that has cleared lockOwner itself and then seen gc::kInflatedFlag. Never reaches a safepoint.
void wakeMonitorSuccessor(Object* object);
// Call this for a thread that is being suspended. It may have been woken to take a lock and not have run yet. Another
// waiter is then woken, or the lock could stay free with all its waiters asleep.
void passOnWakeUp(const MonitorWaiter& waiter);
// Null unless threads are queued for the object, or its lock is entered very deeply. The world must be stopped.
const Monitor* findMonitor(Ref<Object> object);

// For the locks that no slot of a frame records. `taker` is as in model/unframed_locks.h.
void enterUnframed(Thread& thread, Ref<Object> object, const Frame* taker);  // may block
// Releases every lock that `taker` still holds. It never reaches a safepoint.
void releaseUnframedLocks(Thread& thread, const Frame* taker);

Result<> waitOnMonitor(Thread& thread, Handle<Object> object, int64_t millis);  // 0 is for ever
// Its two halves. The first tells agents, and throws what Object.wait throws before it waits.
Result<> beginWait(Thread& thread, Handle<Object> object, int64_t millis);
Result<> finishWait(Thread& thread, Handle<Object> object, int64_t millis);
Result<> notifyMonitor(Thread& thread, Ref<Object> object, bool all);

// How often a lock has been entered after the first time.
struct Recursions {
  uint8_t inHeader;
  uint64_t extra;  // in the Monitor
};

// A virtual thread that waits for a monitor without its carrier.
struct VirtualWaiter : MonitorWaiter {
  Object* virtualThread;  // a root while the waiter is in a queue
  Monitor* monitor;
  bool isNew;             // it has not been in any queue yet
  Recursions recursions;  // what Object.wait has released
  bool isInWait;          // it began in Object.wait
  bool wasNotNotified;    // in Object.wait
  uint32_t rootPlace;     // of `virtualThread`, as in Monitor
};

struct VirtualEntry {
  Ref<Object> object;  // null if the thread has not got the lock
  bool wasInWait = false;
  bool wasNotNotified = false;  // a timeout or an interrupt ended its Object.wait
};

// These three act for the virtual thread that `carrier` has mounted, and reach no safepoint.
VirtualWaiter& beginVirtualEntry(Thread& carrier, Ref<Object> object);
VirtualWaiter& beginVirtualWait(Thread& carrier, Ref<Object> object);  // releases the lock
// Takes the lock and deletes the waiter, or else leaves the waiter in the queue to enter.
VirtualEntry enterAsVirtual(Thread& carrier, VirtualWaiter& waiter);

void visitMonitorRoots(gc::SlotVisitor& visitor, gc::RootSet set);

class MonitorGuard {
 public:
  MonitorGuard(Thread& thread, Handle<Object> object) : thread_(thread), object_(object) {
    if (object) enterMonitor(thread, object);
  }
  ~MonitorGuard() {
    if (object_) releaseMonitor(thread_, object_);
  }
  MonitorGuard(const MonitorGuard&) = delete;
  MonitorGuard& operator=(const MonitorGuard&) = delete;

 private:
  Thread& thread_;
  Handle<Object> object_;
};

}  // namespace vm
