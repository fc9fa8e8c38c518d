// Locks and waits. Each is one word that is ready when zero and needs no destruction, so it may live in an arena.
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

// Not re-entrant.
class Mutex {
 public:
  [[nodiscard]] bool tryLock() {
    uint32_t expected = kFree;
    return state_.compare_exchange_strong(expected, kHeld, std::memory_order_acquire);
  }
  void lock() {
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

// For sections of a few instructions. Yields the processor when the holder seems not to be running.
class SpinLock {
 public:
  [[nodiscard]] bool tryLock() { return held_.exchange(1, std::memory_order_acquire) == 0; }
  void lock() {
    if (!tryLock()) lockContended();
  }
  void unlock() { held_.store(0, std::memory_order_release); }

 private:
  void lockContended();

  std::atomic<uint32_t> held_{0};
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
