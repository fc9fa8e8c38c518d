#include "port/sync.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

#include "port/thread.h"
#include "port/time.h"

namespace port {
namespace {

constexpr int kSpinsBeforeSleeping = 64;

}  // namespace

bool futexWait(std::atomic<uint32_t>& word, uint32_t expected, int64_t timeoutNanos) {
  const timespec timeout{timeoutNanos / kNanosPerSecond, timeoutNanos % kNanosPerSecond};
  const timespec* limit = timeoutNanos == kForever ? nullptr : &timeout;
  return syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, limit) == 0 || errno == EAGAIN || errno == EINTR;
}

void futexWakeOne(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

void futexWakeAll(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX); }

void Mutex::lockContended() {
  for (int spin = 0; spin < kSpinsBeforeSleeping; ++spin) {
    spinPause();
    if (state_.load(std::memory_order_relaxed) == kFree && tryLock()) return;
  }
  while (state_.exchange(kAwaited, std::memory_order_acquire) != kFree) futexWait(state_, kAwaited);
}

bool Condition::waitFor(Mutex& mutex, int64_t timeoutNanos) {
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
  for (int spin = 0; held_.load(std::memory_order_relaxed) != 0 || !tryLock();) {
    if (spin < kSpinsBeforeSleeping) {
      ++spin;
      spinPause();
    } else {
      yieldProcessor();
    }
  }
}

}  // namespace port
