// A plain store and a compare-and-swap must never race for one lock, so the way in which a class is locked may change
// only while no thread is between reading that way and taking a lock.
//
// A thread sets Thread::isTakingLock before it reads the class, and clears it after it has taken the lock. A thread
// that changes the way first marks the class as changing, issues a process-wide fence, and waits until it has seen each
// thread's flag clear. After the fence, every other thread has either shown its flag, or will see the mark. The takers
// need no fence of their own. A shared class never changes again, so it is locked without the flag.
#include "vm/threads/lock_reservation.h"

#include "port/memory.h"
#include "port/thread.h"
#include "port/time.h"
#include "vm/model/thread_list.h"

namespace vm {
namespace {

static_assert(kUnmountedLockId < LockReservation::kChanging);

constexpr uint8_t kSlowLocksToReserve = 255;
// A change costs microseconds. A class whose reservation ends this soon after the last did, this often in a row, is
// shared.
constexpr uint32_t kQuietMillis = 20;
constexpr uint8_t kMostQuickEnds = 4;

// If it returns true, the caller must publish the new reserver.
bool beginChange(LockReservation& locks, uint32_t from) {
  if (!compareAndSet(locks.reserver, from, LockReservation::kChanging)) return false;
  port::processWideBarrier();
  for (uint16_t id = 1; const Thread* each = threadWithLockId(id); ++id) {
    while (acquire(each->isTakingLock)) port::yieldProcessor();
  }
  return true;
}

void endReservation(LockReservation& locks, uint32_t reserver) {
  if (!beginChange(locks, reserver)) return;
  const auto now = static_cast<uint32_t>(port::monotonicNanos() / port::kNanosPerMilli);
  locks.quickEnds = now - std::exchange(locks.endedAtMillis, now) < kQuietMillis ? locks.quickEnds + 1 : 0;
  publish(locks.reserver, locks.quickEnds < kMostQuickEnds ? LockReservation::kNobody : LockReservation::kShared);
}

}  // namespace

bool takeUnsharedLock(Thread& thread, Object* object) {
  LockReservation& locks = object->type().locks;
  while (true) {
    publish(thread.isTakingLock, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    const uint32_t reserver = acquire(locks.reserver);
    const bool isOwn = reserver == thread.lockId;
    if (isOwn || reserver == LockReservation::kNobody || reserver == LockReservation::kShared) {
      const bool isTaken = isOwn ? acquire(object->lockOwner) == 0 : compareAndSet(object->lockOwner, 0, thread.lockId);
      if (isOwn && isTaken) publish(object->lockOwner, thread.lockId);
      publish(thread.isTakingLock, false);
      return isTaken;
    }
    publish(thread.isTakingLock, false);
    if (reserver == LockReservation::kChanging) {
      port::yieldProcessor();
    } else {
      endReservation(locks, reserver);
    }
  }
}

// Racing threads may lose counts.
void noteSlowLock(Thread& thread, Class& type) {
  LockReservation& locks = type.locks;
  const uint8_t count = acquire(locks.slowLocks);
  publish(locks.slowLocks, static_cast<uint8_t>(count == kSlowLocksToReserve ? 0 : count + 1));
  if (count == kSlowLocksToReserve && beginChange(locks, LockReservation::kNobody))
    publish(locks.reserver, thread.lockId);
}

}  // namespace vm
