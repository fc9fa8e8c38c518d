// Locks and waits. None needs destruction, so each may live in an arena.
//
// Each lock has a rank from port/lock_ranks.def, and what it guards is marked with port/thread_safety.h.
#pragma once

#include <atomic>
#include <cstdint>

#include "port/lock_order.h"
#include "port/thread_safety.h"

namespace port {

constexpr int64_t kForever = -1;  // as a timeout

// Sleeps while `word` is `expected`, and may wake for no reason. False if the timeout passed.
bool futexWait(std::atomic<uint32_t>& word, uint32_t expected, int64_t timeoutNanos = kForever);
void futexWakeOne(std::atomic<uint32_t>& word);
void futexWakeAll(std::atomic<uint32_t>& word);

// For the body of a loop that spins.
inline void spinPause() { __builtin_ia32_pause(); }

// lock_counts.h gives the counts.
inline constinit std::atomic<bool> isCountingLocks = false;
[[gnu::cold]] void countLockEntry(LockRank rank);

// What Mutex and SpinLock share: a word that is zero while the lock is free, and a rank. Neither lock is re-entrant.
class VM_THREAD_SAFETY(capability("lock")) RankedLock {
 public:
  // For where the analysis cannot see that this thread holds the lock, such as in a lambda. Assertions check it.
  void assertHeld() const VM_THREAD_SAFETY(assert_capability()) { checkHeld(this, rank_); }

  // Lets the collector use what the lock guards without taking it. With the world stopped, no thread is inside a lock
  // that only running threads take and that forbids safepoints. Assertions check that the lock is free.
  void assertWorldIsStopped() const VM_THREAD_SAFETY(assert_capability()) {
#ifdef VM_ASSERTIONS
    checkUnusedWhileStopped(rank_, state_ != kFree);
#endif
  }

 protected:
  static constexpr uint32_t kFree = 0;
  static constexpr uint32_t kHeld = 1;

  explicit constexpr RankedLock(LockRank rank) : rank_(rank) {}

  void beforeLocking() const {
    checkLockOrder(rank_);
    if (isCountingLocks) countLockEntry(rank_);
  }
  [[nodiscard]] bool noteIf(bool isTaken) const {
    if (isTaken) noteLocked(this, rank_);
    return isTaken;
  }

  std::atomic<uint32_t> state_{kFree};
  LockRank rank_;
};

// A futex lock that spins briefly, and then sleeps. With a Condition, it is a monitor.
class VM_THREAD_SAFETY(capability("lock")) Mutex : public RankedLock {
 public:
  explicit constexpr Mutex(LockRank rank) : RankedLock(rank) {}

  [[nodiscard]] bool tryLock() VM_THREAD_SAFETY(try_acquire_capability(true)) { return noteIf(take()); }
  void lock() VM_ACQUIRES() {
    beforeLocking();
    if (!take()) lockContended();
    noteLocked(this, rank_);
  }
  void unlock() VM_RELEASES() {
    noteUnlocked(this, rank_);
    if (state_.exchange(kFree, std::memory_order_release) == kAwaited) futexWakeOne(state_);
  }

 private:
  static constexpr uint32_t kAwaited = 2;  // held, and a thread may be asleep waiting for it

  bool take() {
    uint32_t expected = kFree;
    return state_.compare_exchange_strong(expected, kHeld, std::memory_order_acquire);
  }
  void lockContended();
};

// A condition variable. Wake-ups may be spurious: test the condition in a loop, and change it only under the mutex.
class Condition {
 public:
  void wait(Mutex& mutex) VM_REQUIRES(mutex) { waitFor(mutex, kForever); }
  // False if the timeout passed.
  bool waitFor(Mutex& mutex, int64_t timeoutNanos) VM_REQUIRES(mutex);
  void notifyOne();
  void notifyAll();

 private:
  std::atomic<uint32_t> sequence_{0};
};

// A permit that any thread may give and one thread waits for. Permits do not add up, and there are no spurious wakes.
class Parker {
 public:
  void park() { parkFor(kForever); }
  // Takes the permit. False if the timeout passed without one.
  bool parkFor(int64_t timeoutNanos);
  // Takes the permit if it is there.
  bool tryPark() { return state_.exchange(kEmpty) == kPermit; }
  void unpark() {
    if (state_.exchange(kPermit) == kParked) futexWakeOne(state_);
  }

 private:
  static constexpr uint32_t kEmpty = 0;
  static constexpr uint32_t kPermit = 1;
  static constexpr uint32_t kParked = 2;

  std::atomic<uint32_t> state_{kEmpty};
};

// A lock for critical sections of a few instructions. Unlocking is a plain store, with no atomic read-modify-write. A
// waiter goes through three tiers: it pauses between attempts, it yields the processor between rounds of attempts, and
// after the last round it sleeps.
class VM_THREAD_SAFETY(capability("lock")) SpinLock : public RankedLock {
 public:
  explicit constexpr SpinLock(LockRank rank) : RankedLock(rank) {}

  [[nodiscard]] bool tryLock() VM_THREAD_SAFETY(try_acquire_capability(true)) { return noteIf(take()); }
  void lock() VM_ACQUIRES() {
    beforeLocking();
    if (!take()) lockContended();
    noteLocked(this, rank_);
  }
  void unlock() VM_RELEASES() {
    noteUnlocked(this, rank_);
    state_.store(kFree, std::memory_order_release);
    if (sleepers_.load(std::memory_order_relaxed) != 0) futexWakeOne(state_);
  }

 private:
  bool take() { return state_.exchange(kHeld, std::memory_order_acquire) == kFree; }
  void lockContended();

  std::atomic<uint32_t> sleepers_{0};
};

template <typename Lock>
class VM_THREAD_SAFETY(scoped_lockable) LockGuard {
 public:
  [[nodiscard]] explicit LockGuard(Lock& lock) VM_ACQUIRES(lock) : lock_(lock) { lock_.lock(); }
  ~LockGuard() VM_RELEASES() { lock_.unlock(); }
  LockGuard(const LockGuard&) = delete;
  LockGuard& operator=(const LockGuard&) = delete;

 private:
  Lock& lock_;
};

// Releases a held lock for the length of a scope.
template <typename Lock>
class VM_THREAD_SAFETY(scoped_lockable) UnlockGuard {
 public:
  [[nodiscard]] explicit UnlockGuard(Lock& lock) VM_RELEASES(lock) : lock_(lock) { lock_.unlock(); }
  // To the analysis, releasing a guard means undoing whatever its constructor did.
  ~UnlockGuard() VM_RELEASES() { lock_.lock(); }
  UnlockGuard(const UnlockGuard&) = delete;
  UnlockGuard& operator=(const UnlockGuard&) = delete;

 private:
  Lock& lock_;
};

}  // namespace port
