// Memory ordering. The owner unlocks with a plain store and then reads the inflated flag, with no fence between the
// two. A contender sets the flag and then reads the owner. Without a fence, each could miss the other's write, and the
// contender would sleep for ever. So a thread that inflates another thread's lock issues a process-wide fence. After
// that fence, either the contender sees that the lock is free, or the owner will see the flag and wake it.
// An unmounted owner needs no such fence from others, because it has its own as it takes its locks back.
#include "vm/threads/monitors.h"

#include <array>

#include "gc/heap.h"
#include "hooks/event_timer.h"
#include "hooks/monitor_events.h"
#include "port/inspectable.h"
#include "port/memory.h"
#include "port/thread.h"
#include "port/time.h"
#include "vm/model/class.h"
#include "vm/model/global_roots.h"
#include "vm/model/thread_list.h"
#include "vm/model/unframed_locks.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/tool_events.h"
#include "vm/threads/root_list.h"
#include "vm/threads/thread_object.h"
#include "vm/threads/virtual_thread_object.h"

namespace vm {
namespace {

constexpr int kSpinRounds = 10;
constexpr size_t kBuckets = 128;
constexpr size_t kFewestChains = 4;
// Moving a batch leaves the count half way between the refill mark and the limit. A depth that goes up and down by a
// little therefore does not move a batch at each step.
constexpr uint8_t kRecursionBatch = (kRecursionLimit + 1 - kRecursionRefillMark) / 2;

// One part of the table of Monitors. The buckets exist only to spread the locking: each is a hash table of its own,
// which grows and shrinks with its monitors, and is aligned to a cache line. A Monitor exists only while some thread
// uses it, so its object is a strong root. Objects are hashed by identity, because the collector moves them.
struct alignas(64) Bucket {
  port::Mutex lock{port::LockRank::MonitorTable};
  std::span<Monitor*> chains VM_GUARDED_BY(lock);  // none, or a power of two
  size_t count VM_GUARDED_BY(lock) = 0;
  RootList roots VM_GUARDED_BY(lock);

  [[nodiscard]] Monitor*& chainOf(Object* object) const VM_REQUIRES(lock) {
    return chains[gc::identityHash(object) / kBuckets & (chains.size() - 1)];
  }

  [[nodiscard]] Monitor* find(Object* object) const VM_REQUIRES(lock) {
    Monitor* monitor = count == 0 ? nullptr : chainOf(object);
    while (monitor != nullptr && monitor->object != object) monitor = monitor->next;
    return monitor;
  }

  void link(Monitor& monitor) const VM_REQUIRES(lock) {
    monitor.next = std::exchange(chainOf(monitor.object), &monitor);
  }

  void setChainCount(size_t chainCount) VM_REQUIRES(lock) {
    const port::MemoryScope memory(port::MemoryCategory::Threads);
    const std::span<Monitor*> old = std::exchange(chains, {new Monitor*[chainCount](), chainCount});
    for (Monitor* monitor : old) {
      while (monitor != nullptr) link(*std::exchange(monitor, monitor->next));
    }
    delete[] old.data();
  }

  // Inflates the lock if necessary, and counts one more user of its Monitor.
  Monitor& use(const Thread& thread, Object* object) VM_REQUIRES(lock) {
    Monitor* monitor = find(object);
    if (monitor == nullptr) {
      const port::MemoryScope memory(port::MemoryCategory::Threads);
      if (++count > chains.size()) setChainCount(std::max(2 * chains.size(), kFewestChains));
      monitor = new Monitor{.object = object};
      link(*monitor);
      roots.add(monitor->object, monitor->rootPlace);
      __atomic_fetch_or(&object->flags, gc::kInflatedFlag, __ATOMIC_SEQ_CST);
      const uint16_t owner = acquire(object->lockOwner);
      if (owner != thread.lockId && owner != kUnmountedLockId) port::processWideBarrier();
    }
    ++monitor->users;
    return *monitor;
  }

  void stopUsing(Monitor& monitor) VM_REQUIRES(lock) {
    if (--monitor.users > 0) return;
    __atomic_fetch_and(&monitor.object->flags, static_cast<uint8_t>(~gc::kInflatedFlag), __ATOMIC_SEQ_CST);
    Monitor** place = &chainOf(monitor.object);
    while (*place != &monitor) place = &(*place)->next;
    *place = monitor.next;
    roots.removeIfListed(monitor.rootPlace);
    delete &monitor;
    if (--count < chains.size() / 4 && chains.size() > kFewestChains) setChainCount(chains.size() / 2);
  }
};

constinit Bucket buckets[kBuckets];
constinit std::span<Bucket> monitorTable = buckets;
VM_INSPECTABLE(monitorTable);

Bucket& bucketOf(Object* object) { return buckets[gc::identityHash(object) % kBuckets]; }

Thread& threadOf(MonitorWaiter& platformWaiter) {
  return *reinterpret_cast<Thread*>(reinterpret_cast<char*>(&platformWaiter) - offsetof(Thread, locking));
}

// Wakes the first thread that is queued to enter. The lock is not handed over: the woken thread competes for it. A
// suspended thread will not take the lock for now, so the next thread is woken too. Holding the bucket's lock keeps the
// woken thread from ending meanwhile.
void wakeSuccessor(Bucket& bucket, Monitor& monitor) VM_REQUIRES(bucket.lock) {
  // A virtual thread is woken as well as a platform thread, not instead: it may find no carrier until that one has run.
  if (auto* successor = static_cast<VirtualWaiter*>(monitor.enteringVirtual.first)) {
    monitor.enteringVirtual.remove(*successor);
    bucket.roots.removeIfListed(successor->rootPlace);
    successor->isNotified = true;
    unblockVirtualThread(Ref<Object>(successor->virtualThread));
  }
  while (MonitorWaiter* waiter = monitor.entering.first) {
    Thread& successor = threadOf(*waiter);
    monitor.entering.remove(*waiter);
    publish(waiter->isNotified, true);
    successor.blocking.parker.unpark();
    if ((acquire(successor.safepoint.poll) & Thread::kSuspendRequest) == 0) return;
  }
}

void awaitWakeUp(Thread& thread) {
  SafeRegion safe(thread);
  while (!acquire(thread.locking.isNotified)) thread.blocking.parker.park();
}

// For each hash of a class: how many rounds have been taken off the spinning for locks of its instances. Racing updates
// may be lost.
constinit std::array<uint8_t, 64> spinPenalties{};

// Spins with exponential back-off. The longer pauses let an owner that locks repeatedly keep the header in its cache.
//
// Spinning is wasted where the owner has lost its processor or holds the lock for long. So each failure halves the next
// spin for that class of lock, and a success restores it. Now and then a thread spins in full, to see if things
// changed.
bool spinToEnter(Thread& thread, Object* object) {
  constexpr uint8_t kMostPenalty = 6;
  constexpr unsigned kSpinsPerProbe = 32;
  static constinit thread_local unsigned spins = 0;
  uint8_t& shared = spinPenalties[object->shapeAddress / sizeof(Class) % spinPenalties.size()];
  const uint8_t penalty = acquire(shared);
  const int rounds = kSpinRounds - (++spins % kSpinsPerProbe == 0 ? 0 : penalty);
  for (int round = 0; round < rounds; ++round) {
    const uint16_t owner = acquire(object->lockOwner);
    if (owner == 0 && takeFreeLock(thread, object)) {
      if (round > 0 && penalty != 0) publish(shared, uint8_t{0});
      return true;
    }
    if (owner == kUnmountedLockId) return false;
    for (int i = 0; i < 1 << round; ++i) port::spinPause();
  }
  if (penalty < kMostPenalty) publish(shared, static_cast<uint8_t>(penalty + 1));
  return false;
}

// Blocks until the thread owns the lock. The thread must be a user of the monitor, and stops being one on return. The
// object may move while the thread sleeps, so it is always read through the monitor.
void queueToEnter(Thread& thread, Bucket& bucket, Monitor& monitor) {
  port::LockGuard guard(bucket.lock);
  while (!takeFreeLock(thread, monitor.object)) {
    monitor.entering.append(thread.locking);
    thread.locking.blockedOn = &monitor;
    port::UnlockGuard unlocked(bucket.lock);
    setStatus(thread, JavaStatus::Blocked);
    awaitWakeUp(thread);
    if (spinToEnter(thread, monitor.object)) break;
  }
  thread.locking.blockedOn = nullptr;
  setStatus(thread, JavaStatus::Runnable);
  bucket.stopUsing(monitor);
}

// Enters once more when the header's count is at its limit, by moving a batch of the count to the Monitor.
[[gnu::noinline]] void enterDeeply(Thread& thread, Object* object) {
  Bucket& bucket = bucketOf(object);
  port::LockGuard guard(bucket.lock);
  Monitor* monitor = bucket.find(object);
  if (monitor == nullptr || monitor->extraRecursions == 0) monitor = &bucket.use(thread, object);
  monitor->extraRecursions += kRecursionBatch;
  object->lockRecursions = kRecursionLimit - kRecursionBatch + 1;
}

[[gnu::noinline]] void refillRecursions(Object* object) {
  if ((acquire(object->flags) & gc::kInflatedFlag) == 0) return;
  Bucket& bucket = bucketOf(object);
  port::LockGuard guard(bucket.lock);
  Monitor* monitor = bucket.find(object);
  if (monitor == nullptr || monitor->extraRecursions == 0) return;
  object->lockRecursions += kRecursionBatch;
  monitor->extraRecursions -= kRecursionBatch;
  if (monitor->extraRecursions == 0) bucket.stopUsing(*monitor);
}

// wait releases every level of the lock, and restores them all afterwards (JLS 17.2.1).
Recursions releaseToWait(Bucket& bucket, Monitor& monitor, MonitorWaiter& waiter) VM_REQUIRES(bucket.lock) {
  const Recursions released{std::exchange(monitor.object->lockRecursions, 0),
                            std::exchange(monitor.extraRecursions, 0)};
  monitor.waiting.append(waiter);
  waiter.waitingOn = &monitor;
  publish(monitor.object->lockOwner, 0);
  wakeSuccessor(bucket, monitor);
  return released;
}

// The Monitor may have been deleted by now, but not if there are extra recursions, which count as a user.
void restoreRecursions(Object& object, Monitor& monitor, Recursions recursions) {
  object.lockRecursions = recursions.inHeader;
  if (recursions.extra > 0) monitor.extraRecursions = recursions.extra;
}

VirtualWaiter& newVirtualWaiter(const Thread& carrier, Monitor& monitor) {
  const port::MemoryScope memory(port::MemoryCategory::Threads);
  return *new VirtualWaiter{{.isVirtual = true}, carrier.currentThread, &monitor};
}

// Agents hear of the end of a wait before the thread takes the lock again. The thread is in no queue by now, and a
// callback may block it for long, so a wake-up that it has had goes to the next in line.
[[gnu::cold]] void reportEndOfWait(Thread& thread, Handle<Object> object, bool wasNotified) {
  passOnWakeUp(thread.locking);
  thread.locking.blockedOn = nullptr;
  const bool hasTimedOut = !wasNotified && !known::Thread::interrupted.get(objectOf(thread)) &&
                           (acquire(thread.safepoint.poll) & Thread::kStopRequest) == 0;
  tool_events::fire(tool_events::MonitorWaited{thread, object, hasTimedOut});
}

Thrown raiseNotOwner(Thread& thread) {
  return raiseMessage(thread, errors::kIllegalMonitorState, "current thread is not owner");
}

}  // namespace

void MonitorQueue::append(MonitorWaiter& waiter) {
  waiter.isNotified = false;
  waiter.nextInMonitor = nullptr;
  waiter.previousInMonitor = last;
  (last == nullptr ? first : last->nextInMonitor) = &waiter;
  last = &waiter;
}

void MonitorQueue::remove(const MonitorWaiter& waiter) {
  (waiter.previousInMonitor == nullptr ? first : waiter.previousInMonitor->nextInMonitor) = waiter.nextInMonitor;
  (waiter.nextInMonitor == nullptr ? last : waiter.nextInMonitor->previousInMonitor) = waiter.previousInMonitor;
}

bool enterMonitorSoon(Thread& thread, Ref<Object> object) {
  if (object->lockOwner != thread.lockId) return spinToEnter(thread, object.get());
  enterDeeply(thread, object.get());
  return true;
}

void blockToEnterMonitor(Thread& thread, Ref<Object> object) {
  HandleScope scope(thread);
  const Handle<Object> held = scope.hold(object);
  tool_events::fire(tool_events::MonitorEntering{thread, held});
  queueForMonitor(thread, held);
}

void queueForMonitor(Thread& thread, Handle<Object> held) {
  Object* object = held.get().get();
  ++thread.locking.blockedCount;
  const Class* type = &object->type();
  const hooks::EventTimer<hooks::MonitorAcquired> timer;
  hooks::Hooks::fire(hooks::MonitorContended{&thread, type, threadWithLockId(acquire(object->lockOwner))});
  Bucket& bucket = bucketOf(object);
  bucket.lock.lock();
  Monitor& monitor = bucket.use(thread, object);
  bucket.lock.unlock();
  queueToEnter(thread, bucket, monitor);
  hooks::Hooks::fire(
      hooks::MonitorAcquired{&thread, type, timer.nanos(), reinterpret_cast<uintptr_t>(held.get().get())});
  tool_events::fire(tool_events::MonitorEntered{thread, held});
}

bool releaseMonitor(Thread& thread, Ref<Object> reference) {
  const port::NoSafepointScope noSafepoint;
  Object* object = reference.get();
  if (object->lockOwner != thread.lockId) return false;
  if (object->lockRecursions == 0) {
    publish(object->lockOwner, 0);
    // This restrains only the C++ compiler. The top of the file explains why no hardware fence is needed.
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if ((acquire(object->flags) & gc::kInflatedFlag) != 0) wakeMonitorSuccessor(object);
  } else {
    if (object->lockRecursions == kRecursionRefillMark) refillRecursions(object);
    --object->lockRecursions;
  }
  return true;
}

Result<> exitMonitor(Thread& thread, Ref<Object> object) {
  if (releaseMonitor(thread, object)) return {};
  return raiseNotOwner(thread);
}

void wakeMonitorSuccessor(Object* object) {
  Bucket& bucket = bucketOf(object);
  port::LockGuard guard(bucket.lock);
  if (Monitor* monitor = bucket.find(object)) wakeSuccessor(bucket, *monitor);
}

void passOnWakeUp(const MonitorWaiter& waiter) {
  if (waiter.blockedOn != nullptr && acquire(waiter.isNotified)) wakeMonitorSuccessor(waiter.blockedOn->object);
}

const Monitor* findMonitor(Ref<Object> object) {
  if ((object->flags & gc::kInflatedFlag) == 0) return nullptr;
  const Bucket& bucket = bucketOf(object.get());
  bucket.lock.assertWorldIsStopped();
  return bucket.find(object.get());
}

Result<> beginWait(Thread& thread, Handle<Object> object, int64_t millis) {
  if (millis < 0) return raiseMessage(thread, errors::kIllegalArgument, "timeout value is negative");
  if (!holdsMonitor(thread, object)) return raiseNotOwner(thread);
  tool_events::fire(tool_events::MonitorWaiting{thread, object, millis});
  if (!takeInterrupt(thread)) return {};
  tool_events::fire(tool_events::MonitorWaited{thread, object, false});
  return raise(thread, errors::kInterrupted);
}

Result<> waitOnMonitor(Thread& thread, Handle<Object> object, int64_t millis) {
  TRY(beginWait(thread, object, millis));
  return finishWait(thread, object, millis);
}

Result<> finishWait(Thread& thread, Handle<Object> object, int64_t millis) {
  ++thread.blocking.waitedCount;
  const hooks::EventTimer<hooks::MonitorWaitEnded> timer;
  hooks::Hooks::fire(hooks::MonitorWaitStarted{&thread, &object->type(), millis});
  setStatus(thread, millis == 0 ? JavaStatus::Waiting : JavaStatus::TimedWaiting);

  Bucket& bucket = bucketOf(object.get().get());
  bucket.lock.lock();
  Monitor& monitor = bucket.use(thread, object.get().get());
  const Recursions recursions = releaseToWait(bucket, monitor, thread.locking);
  bucket.lock.unlock();

  blockUntil(thread, millis == 0 ? kNoDeadline : deadlineAfterMillis(millis),
             [&] { return acquire(thread.locking.isNotified); });

  bucket.lock.lock();
  // notifyMonitor clears waitingOn under this lock, so a notification cannot be lost to a timeout or an interrupt.
  bool wasNotified = thread.locking.waitingOn == nullptr;
  if (!wasNotified) monitor.waiting.remove(thread.locking);
  thread.locking.waitingOn = nullptr;
  bucket.lock.unlock();
  // A notified thread was moved to the entry queue, and must stay there until wakeSuccessor removes it.
  if (wasNotified) awaitWakeUp(thread);
  if (tool_events::isHooked<tool_events::MonitorWaited>()) reportEndOfWait(thread, object, wasNotified);
  queueToEnter(thread, bucket, monitor);
  restoreRecursions(*object.get().get(), monitor, recursions);
  hooks::Hooks::fire(hooks::MonitorWaitEnded{&thread, &object->type(), timer.nanos(), wasNotified,
                                             reinterpret_cast<uintptr_t>(object.get().get())});

  Result<> polled = pollInterruptibly(thread);
  // A thread that was both notified and interrupted returns normally, and keeps its interrupt flag (JLS 17.2.4).
  bool wasInterrupted = !wasNotified && takeInterrupt(thread);  // Thread.stop sets the interrupt flag too
  TRY(polled);
  if (wasInterrupted) return raise(thread, errors::kInterrupted);
  return {};
}

// A notified thread only moves from the wait queue to the entry queue. It is woken when the lock is released, since it
// could do nothing before then.
Result<> notifyMonitor(Thread& thread, Ref<Object> object, bool all) {
  if (!holdsMonitor(thread, object)) return raiseNotOwner(thread);
  if ((acquire(object->flags) & gc::kInflatedFlag) == 0) return {};
  Bucket& bucket = bucketOf(object.get());
  port::LockGuard guard(bucket.lock);
  Monitor* monitor = bucket.find(object.get());
  if (monitor == nullptr) return {};
  while (MonitorWaiter* waiter = monitor->waiting.first) {
    monitor->waiting.remove(*waiter);
    (waiter->isVirtual ? monitor->enteringVirtual : monitor->entering).append(*waiter);
    waiter->waitingOn = nullptr;
    waiter->blockedOn = monitor;
    if (waiter->isVirtual) {
      markVirtualNotified(Ref<Object>(static_cast<VirtualWaiter*>(waiter)->virtualThread));
    } else {
      ++threadOf(*waiter).locking.blockedCount;
      threadOf(*waiter).locking.notifierId = currentThreadIdOf(thread);
      setStatus(threadOf(*waiter), JavaStatus::Blocked);
    }
    if (!all) break;
  }
  return {};
}

VirtualWaiter& beginVirtualEntry(Thread& carrier, Ref<Object> object) {
  Bucket& bucket = bucketOf(object.get());
  port::LockGuard guard(bucket.lock);
  VirtualWaiter& waiter = newVirtualWaiter(carrier, bucket.use(carrier, object.get()));
  waiter.isNew = true;
  return waiter;
}

VirtualWaiter& beginVirtualWait(Thread& carrier, Ref<Object> object) {
  Bucket& bucket = bucketOf(object.get());
  port::LockGuard guard(bucket.lock);
  VirtualWaiter& waiter = newVirtualWaiter(carrier, bucket.use(carrier, object.get()));
  waiter.isInWait = true;
  bucket.roots.add(waiter.virtualThread, waiter.rootPlace);
  waiter.recursions = releaseToWait(bucket, *waiter.monitor, waiter);
  return waiter;
}

// The JDK may run the thread for other reasons than a wake-up, such as a timeout, so it may still be in either queue.
VirtualEntry enterAsVirtual(Thread& carrier, VirtualWaiter& waiter) {
  Monitor& monitor = *waiter.monitor;
  Object* object = monitor.object;
  Bucket& bucket = bucketOf(object);
  port::LockGuard guard(bucket.lock);
  const bool isQueued = waiter.blockedOn != nullptr && !waiter.isNotified;
  if (std::exchange(waiter.waitingOn, nullptr) != nullptr) {
    monitor.waiting.remove(waiter);
    waiter.wasNotNotified = true;
  }
  waiter.isNew = false;
  bucket.roots.removeIfListed(waiter.rootPlace);
  if (!takeFreeLock(carrier, object)) {
    waiter.virtualThread = carrier.currentThread;
    bucket.roots.add(waiter.virtualThread, waiter.rootPlace);
    waiter.blockedOn = &monitor;
    if (!isQueued) monitor.enteringVirtual.append(waiter);
    return {};
  }
  if (isQueued) monitor.enteringVirtual.remove(waiter);
  restoreRecursions(*object, monitor, waiter.recursions);
  bucket.stopUsing(monitor);
  const std::unique_ptr<VirtualWaiter> finished(&waiter);
  return {Ref<Object>(object), waiter.isInWait, waiter.wasNotNotified};
}

void visitMonitorRoots(gc::SlotVisitor& visitor, gc::RootSet set) {
  visitor.visit(reinterpret_cast<gc::Object*&>(threadsToUnblock()));
  for (Bucket& bucket : buckets) {
    bucket.lock.assertWorldIsStopped();
    bucket.roots.visit(visitor, set);
  }
}

void enterUnframed(Thread& thread, Ref<Object> object, const Frame* taker) {
  // Nobody can wait for the lock of an unreachable object, so a lock that JNI has left behind keeps nothing alive.
  Handle<Object> held = taker == UnframedLocks::kByJni ? newWeakHandle(object) : newGlobalHandle(object);
  enterMonitor(thread, object);
  UnframedLocks::of(thread).add(held, taker);
}

void releaseUnframedLocks(Thread& thread, const Frame* taker) {
  const port::NoSafepointScope noSafepoint;
  if (thread.locking.unframedLocks == nullptr) return;
  thread.locking.unframedLocks->forgetAllOf(taker, [&](Ref<Object> object) { releaseMonitor(thread, object); });
}

}  // namespace vm
