// Memory ordering. The owner unlocks with a plain store and then reads the inflated flag, with no fence between the
// two. A contender sets the flag and then reads the owner. Without a fence, each could miss the other's write, and the
// contender would sleep for ever. So a thread that inflates another thread's lock issues a process-wide fence. After
// that fence, either the contender sees that the lock is free, or the owner will see the flag and wake it.
#include "vm/threads/monitors.h"

#include "gc/heap.h"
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
#include "vm/threads/thread_object.h"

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
      __atomic_fetch_or(&object->flags, gc::kInflatedFlag, __ATOMIC_SEQ_CST);
      if (object->lockOwner != thread.lockId) port::processWideBarrier();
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
    delete &monitor;
    if (--count < chains.size() / 4 && chains.size() > kFewestChains) setChainCount(chains.size() / 2);
  }
};

constinit Bucket buckets[kBuckets];
constinit std::span<Bucket> monitorTable = buckets;
VM_INSPECTABLE(monitorTable);

Bucket& bucketOf(Object* object) { return buckets[gc::identityHash(object) % kBuckets]; }

// For an event that reports how long something took. The clock is read only if the event has a listener at the start.
template <typename Event>
class EventTimer {
 public:
  [[nodiscard]] int64_t nanos() const { return start_ == 0 ? 0 : port::monotonicNanos() - start_; }

 private:
  int64_t start_ = hooks::Hooks::isHooked<Event>() ? port::monotonicNanos() : 0;
};

// Wakes the first thread that is queued to enter. The lock is not handed over: the woken thread competes for it. A
// suspended thread will not take the lock for now, so the next thread is woken too. Holding the bucket's lock keeps the
// woken thread from ending meanwhile.
void wakeSuccessor([[maybe_unused]] const Bucket& bucket, Monitor& monitor) VM_REQUIRES(bucket.lock) {
  while (Thread* successor = monitor.entering.first) {
    monitor.entering.remove(*successor);
    publish(successor->locking.isNotified, true);
    successor->blocking.parker.unpark();
    if ((acquire(successor->safepoint.poll) & Thread::kSuspendRequest) == 0) return;
  }
}

void awaitWakeUp(Thread& thread) {
  SafeRegion safe(thread);
  while (!acquire(thread.locking.isNotified)) thread.blocking.parker.park();
}

// Spins with exponential back-off. The longer pauses let an owner that locks repeatedly keep the header in its cache.
bool spinToEnter(Thread& thread, Object* object) {
  for (int round = 0; round < kSpinRounds; ++round) {
    if (acquire(object->lockOwner) == 0 && compareAndSet(object->lockOwner, 0, thread.lockId)) return true;
    for (int i = 0; i < 1 << round; ++i) port::spinPause();
  }
  return false;
}

// Blocks until the thread owns the lock. The thread must be a user of the monitor, and stops being one on return. The
// object may move while the thread sleeps, so it is always read through the monitor.
void queueToEnter(Thread& thread, Bucket& bucket, Monitor& monitor) {
  port::LockGuard guard(bucket.lock);
  while (!compareAndSet(monitor.object->lockOwner, 0, thread.lockId)) {
    monitor.entering.append(thread);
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

Thrown raiseNotOwner(Thread& thread) {
  return raiseMessage(thread, errors::kIllegalMonitorState, "current thread is not owner");
}

}  // namespace

void MonitorQueue::append(Thread& thread) {
  thread.locking.isNotified = false;
  thread.locking.nextInMonitor = nullptr;
  thread.locking.previousInMonitor = last;
  (last == nullptr ? first : last->locking.nextInMonitor) = &thread;
  last = &thread;
}

void MonitorQueue::remove(const Thread& thread) {
  (thread.locking.previousInMonitor == nullptr ? first : thread.locking.previousInMonitor->locking.nextInMonitor) =
      thread.locking.nextInMonitor;
  (thread.locking.nextInMonitor == nullptr ? last : thread.locking.nextInMonitor->locking.previousInMonitor) =
      thread.locking.previousInMonitor;
}

void enterMonitor(Thread& thread, Ref<Object> reference) {
  Object* object = reference.get();
  if (tryEnterMonitor(thread, object)) [[likely]]
    return;
  if (object->lockOwner == thread.lockId) return enterDeeply(thread, object);
  if (spinToEnter(thread, object)) return;
  ++thread.locking.blockedCount;
  const Class* type = &object->type();
  const EventTimer<hooks::MonitorAcquired> timer;
  hooks::Hooks::fire(hooks::MonitorContended{&thread, type, threadWithLockId(acquire(object->lockOwner))});
  Bucket& bucket = bucketOf(object);
  bucket.lock.lock();
  Monitor& monitor = bucket.use(thread, object);
  bucket.lock.unlock();
  queueToEnter(thread, bucket, monitor);
  hooks::Hooks::fire(hooks::MonitorAcquired{&thread, type, timer.nanos()});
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

Result<> waitOnMonitor(Thread& thread, Handle<Object> object, int64_t millis) {
  if (millis < 0) return raiseMessage(thread, errors::kIllegalArgument, "timeout value is negative");
  if (!holdsMonitor(thread, object)) return raiseNotOwner(thread);
  if (takeInterrupt(thread)) return raise(thread, errors::kInterrupted);
  ++thread.blocking.waitedCount;
  const EventTimer<hooks::MonitorWaitEnded> timer;
  hooks::Hooks::fire(hooks::MonitorWaitStarted{&thread, &object->type(), millis});
  setStatus(thread, millis == 0 ? JavaStatus::Waiting : JavaStatus::TimedWaiting);

  Bucket& bucket = bucketOf(object.get().get());
  bucket.lock.lock();
  Monitor& monitor = bucket.use(thread, object.get().get());
  // wait releases every level of the lock, and restores them all afterwards (JLS 17.2.1).
  uint8_t recursions = std::exchange(object->lockRecursions, 0);
  uint64_t extraRecursions = std::exchange(monitor.extraRecursions, 0);
  monitor.waiting.append(thread);
  thread.locking.waitingOn = &monitor;
  publish(object->lockOwner, 0);
  wakeSuccessor(bucket, monitor);
  bucket.lock.unlock();

  blockUntil(thread, millis == 0 ? kNoDeadline : deadlineAfterMillis(millis),
             [&] { return acquire(thread.locking.isNotified); });

  bucket.lock.lock();
  // notifyMonitor clears waitingOn under this lock, so a notification cannot be lost to a timeout or an interrupt.
  bool wasNotified = thread.locking.waitingOn == nullptr;
  if (!wasNotified) monitor.waiting.remove(thread);
  thread.locking.waitingOn = nullptr;
  bucket.lock.unlock();
  // A notified thread was moved to the entry queue, and must stay there until wakeSuccessor removes it.
  if (wasNotified) awaitWakeUp(thread);
  queueToEnter(thread, bucket, monitor);
  object->lockRecursions = recursions;
  // queueToEnter may have deleted the Monitor, but not if there are extra recursions, which count as a user.
  if (extraRecursions > 0) monitor.extraRecursions = extraRecursions;
  hooks::Hooks::fire(hooks::MonitorWaitEnded{&thread, &object->type(), timer.nanos(), wasNotified});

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
  while (Thread* waiter = monitor->waiting.first) {
    monitor->waiting.remove(*waiter);
    monitor->entering.append(*waiter);
    waiter->locking.waitingOn = nullptr;
    waiter->locking.blockedOn = monitor;
    ++waiter->locking.blockedCount;
    setStatus(*waiter, JavaStatus::Blocked);
    if (!all) break;
  }
  return {};
}

void visitMonitorRoots(gc::SlotVisitor& visitor) {
  for (Bucket& bucket : buckets) {
    bucket.lock.assertWorldIsStopped();
    if (bucket.count == 0) continue;
    for (Monitor* monitor : bucket.chains) {
      for (; monitor != nullptr; monitor = monitor->next)
        visitor.visit(reinterpret_cast<gc::Object*&>(monitor->object));
    }
  }
}

void enterUnframed(Thread& thread, Ref<Object> object, const Frame* taker) {
  Handle<Object> held = newGlobalHandle(object);
  enterMonitor(thread, object);
  UnframedLocks::of(thread).add(held, taker);
}

void releaseUnframedLocks(Thread& thread, const Frame* taker) {
  const port::NoSafepointScope noSafepoint;
  if (thread.locking.unframedLocks == nullptr) return;
  thread.locking.unframedLocks->forgetAllOf(taker, [&](Ref<Object> object) { releaseMonitor(thread, object); });
}

}  // namespace vm
