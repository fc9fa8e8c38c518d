#include "port/sync.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

#include "port/lock_counts.h"
#include "port/thread.h"
#include "port/time.h"

namespace port {
namespace {

constexpr uint64_t kMutexSpins = 64;

// The tiers of a SpinLock.
constexpr int kPausesPerAttempt = 2;
constexpr int kAttemptsPerRound = 32;
constexpr uint64_t kRounds = 45;

// One wait for a lock, which is added to the lock's counts when it ends.
struct Contention : LockCounts {
  explicit Contention(LockRank rank) : LockCounts{.contended = 1}, rank(rank) {}
  ~Contention() {
    if (!isCountingLocks) return;
    waitedNanos = monotonicNanos() - start;
    addLockCounts(rank, *this);
  }
  Contention(const Contention&) = delete;
  Contention& operator=(const Contention&) = delete;

  LockRank rank;
  int64_t start = isCountingLocks ? monotonicNanos() : 0;
};

}  // namespace

bool futexWait(std::atomic<uint32_t>& word, uint32_t expected, int64_t timeoutNanos) {
  const timespec timeout{timeoutNanos / kNanosPerSecond, timeoutNanos % kNanosPerSecond};
  const timespec* limit = timeoutNanos == kForever ? nullptr : &timeout;
  return syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, limit) == 0 || errno == EAGAIN || errno == EINTR;
}

void futexWakeOne(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

void futexWakeAll(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX); }

void Mutex::lockContended() {
  Contention wait(rank_);
  for (; wait.spins < kMutexSpins; ++wait.spins) {
    spinPause();
    if (state_.load(std::memory_order_relaxed) == kFree && take()) return;
  }
  wait.blocked = 1;
  // A thread that wakes cannot tell whether others still sleep, so it takes the lock as kAwaited and not as kHeld.
  while (state_.exchange(kAwaited, std::memory_order_acquire) != kFree) futexWait(state_, kAwaited);
}

bool Condition::waitFor(Mutex& mutex, int64_t timeoutNanos) {
  // Read while the mutex is held. A notification after the unlock changes the number, so futexWait cannot miss it.
  const uint32_t seen = sequence_.load();
  const UnlockGuard unlocked(mutex);
  return futexWait(sequence_, seen, timeoutNanos);
}

void Condition::notifyOne() {
  ++sequence_;
  futexWakeOne(sequence_);
}

void Condition::notifyAll() {
  ++sequence_;
  futexWakeAll(sequence_);
}

bool Parker::parkFor(int64_t timeoutNanos) {
  uint32_t expected = kEmpty;
  if (state_.compare_exchange_strong(expected, kParked)) {
    const int64_t start = timeoutNanos == kForever ? 0 : monotonicNanos();
    int64_t remaining = timeoutNanos;
    while (futexWait(state_, kParked, remaining) && state_.load() == kParked) {
      if (timeoutNanos == kForever) continue;
      remaining = timeoutNanos - (monotonicNanos() - start);
      if (remaining <= 0) break;
    }
  }
  return tryPark();
}

void SpinLock::lockContended() {
  Contention wait(rank_);
  for (; wait.yields < kRounds; ++wait.yields) {
    for (int attempt = 0; attempt < kAttemptsPerRound; ++attempt, ++wait.spins) {
      for (int pause = 0; pause < kPausesPerAttempt; ++pause) spinPause();
      if (state_.load(std::memory_order_relaxed) == kFree && take()) return;
    }
    yieldProcessor();
  }
  wait.blocked = 1;
  ++sleepers_;
  // unlock() has no fence between freeing the lock and reading sleepers_, so it may fail to wake this thread. The
  // timeout bounds that delay.
  while (!take()) futexWait(state_, kHeld, kNanosPerMilli);
  --sleepers_;
}

}  // namespace port
