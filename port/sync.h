// Locks and waits. None needs destruction, so each may live in an arena. The name of a lock is a string literal.
#pragma once

#include <atomic>
#include <cstdint>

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
[[gnu::cold]] void countLockEntry(const char* name);

// Spins briefly, and then sleeps. Not re-entrant. With a Condition, it is a monitor.
class Mutex {
 public:
  explicit constexpr Mutex(const char* name) : name_(name) {}

  [[nodiscard]] bool tryLock() {
    uint32_t expected = kFree;
    return state_.compare_exchange_strong(expected, kHeld, std::memory_order_acquire);
  }
  void lock() {
    if (isCountingLocks) countLockEntry(name_);
    if (!tryLock()) lockContended();
  }
  void unlock() {
    if (state_.exchange(kFree, std::memory_order_release) == kAwaited) futexWakeOne(state_);
  }

 private:
  static constexpr uint32_t kFree = 0;
  static constexpr uint32_t kHeld = 1;
  static constexpr uint32_t kAwaited = 2;

  void lockContended();

  std::atomic<uint32_t> state_{kFree};
  const char* name_;
};

// A wait may end for no reason: test the condition in a loop, and change it only under the mutex.
class Condition {
 public:
  void wait(Mutex& mutex) { waitFor(mutex, kForever); }
  // False if the timeout passed.
  bool waitFor(Mutex& mutex, int64_t timeoutNanos);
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

// For sections of a few instructions, since leaving it needs no atomic instruction. It waits in three tiers: it idles
// between attempts, it yields the processor between rounds of attempts, and after the last round it sleeps.
class SpinLock {
 public:
  explicit constexpr SpinLock(const char* name) : name_(name) {}

  [[nodiscard]] bool tryLock() { return held_.exchange(1, std::memory_order_acquire) == 0; }
  void lock() {
    if (isCountingLocks) countLockEntry(name_);
    if (!tryLock()) lockContended();
  }
  void unlock() {
    held_.store(0, std::memory_order_release);
    if (sleepers_.load(std::memory_order_relaxed) != 0) futexWakeOne(held_);
  }

 private:
  void lockContended();

  std::atomic<uint32_t> held_{0};
  std::atomic<uint32_t> sleepers_{0};
  const char* name_;
};

template <typename Lock>
class [[nodiscard]] LockGuard {
 public:
  explicit LockGuard(Lock& lock) : lock_(lock) { lock_.lock(); }
  ~LockGuard() { lock_.unlock(); }
  LockGuard(const LockGuard&) = delete;
  LockGuard& operator=(const LockGuard&) = delete;

 private:
  Lock& lock_;
};

// Lets go of a held lock for a scope.
template <typename Lock>
class [[nodiscard]] UnlockGuard {
 public:
  explicit UnlockGuard(Lock& lock) : lock_(lock) { lock_.unlock(); }
  ~UnlockGuard() { lock_.lock(); }
  UnlockGuard(const UnlockGuard&) = delete;
  UnlockGuard& operator=(const UnlockGuard&) = delete;

 private:
  Lock& lock_;
};

}  // namespace port
