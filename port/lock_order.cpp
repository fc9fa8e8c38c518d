// Keeps the list of the locks that each thread holds, in the assertions build.
#include "port/lock_order.h"

#include <algorithm>
#include <span>

#include "port/check.h"

namespace port {
namespace {

enum class Safepoints : uint8_t { Forbidden, Allowed };

struct RankRow {
  const char* name;
  Safepoints safepoints;
};

constexpr RankRow kRanks[] = {
#define LOCK(rank, name, safepoints) {name, Safepoints::safepoints},
#include "port/lock_ranks.def"
#undef LOCK
};

const RankRow& rowOf(LockRank rank) { return kRanks[static_cast<size_t>(rank)]; }

}  // namespace

const char* nameOf(LockRank rank) { return rowOf(rank).name; }

#ifdef VM_ASSERTIONS

namespace {

struct HeldLock {
  const void* lock;
  LockRank rank;
};

struct ThreadRecord {
  HeldLock locks[static_cast<size_t>(LockRank::Count)];
  size_t lockCount;
  unsigned noSafepointScopes;
  bool isUnchecked;

  std::span<HeldLock> held() { return {locks, lockCount}; }
  [[nodiscard]] bool tracks(LockRank rank) const { return !isUnchecked && rank != LockRank::RawMonitor; }
};

constinit thread_local ThreadRecord self{};

// Writing the message allocates, which may take more locks.
template <typename... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  stopCheckingThisThread();
  fatal(format, std::forward<Arguments>(arguments)...);
}

HeldLock& findHeld(const void* lock, LockRank rank) {
  const auto found = std::ranges::find(self.held(), lock, &HeldLock::lock);
  if (found == self.held().end()) refuse("the lock '{}' is not held by this thread", nameOf(rank));
  return *found;
}

}  // namespace

void checkLockOrder(LockRank rank) {
  if (!self.tracks(rank)) return;
  for (const HeldLock& held : self.held()) {
    if (held.rank < rank) continue;
    refuse("the lock '{}' is taken while '{}' is held, against the order of port/lock_ranks.def", nameOf(rank),
           nameOf(held.rank));
  }
}

void noteLocked(const void* lock, LockRank rank) {
  if (!self.tracks(rank)) return;
  if (self.lockCount == std::size(self.locks)) refuse("a thread holds more locks than there are ranks");
  self.locks[self.lockCount++] = {lock, rank};
}

void noteUnlocked(const void* lock, LockRank rank) {
  if (!self.tracks(rank)) return;
  HeldLock& released = findHeld(lock, rank);
  released = self.locks[--self.lockCount];
}

void checkHeld(const void* lock, LockRank rank) {
  if (self.tracks(rank)) findHeld(lock, rank);
}

void checkUnusedWhileStopped(LockRank rank, bool isLocked) {
  if (self.tracks(rank) && (isLocked || rowOf(rank).safepoints == Safepoints::Allowed))
    refuse("stopping the world has not kept other threads out of the lock '{}'", nameOf(rank));
}

void checkMayReachSafepoint() {
  if (self.isUnchecked) return;
  if (self.noSafepointScopes != 0) refuse("a safepoint is reached inside a NoSafepointScope");
  for (const HeldLock& held : self.held()) {
    if (rowOf(held.rank).safepoints == Safepoints::Forbidden)
      refuse("a safepoint is reached while the lock '{}' is held", nameOf(held.rank));
  }
}

void stopCheckingThisThread() { self.isUnchecked = true; }

NoSafepointScope::NoSafepointScope() { ++self.noSafepointScopes; }
NoSafepointScope::~NoSafepointScope() { --self.noSafepointScopes; }

#endif

}  // namespace port
