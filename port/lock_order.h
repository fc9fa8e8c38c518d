// The ranks of locks, and the checks that the assertions build makes of each thread: that it takes locks in the order
// of their ranks, and that it reaches a safepoint only where it may. Other builds compile every check to nothing.
#pragma once

#include <cstdint>

namespace port {

enum class LockRank : uint8_t {
#define LOCK(rank, name, safepoints) rank,
#include "port/lock_ranks.def"
#undef LOCK
  Count
};

[[nodiscard]] const char* nameOf(LockRank rank);

#ifdef VM_ASSERTIONS

// Called by the locks of port/sync.h. Only a thread that may wait can deadlock, so tryLock skips the check of the
// order.
void checkLockOrder(LockRank rank);
void noteLocked(const void* lock, LockRank rank);
void noteUnlocked(const void* lock, LockRank rank);
void checkHeld(const void* lock, LockRank rank);
void checkUnusedWhileStopped(LockRank rank, bool isLocked);

// Call this at every place that could be a safepoint, whether or not the world is being stopped just then.
void checkMayReachSafepoint();
// Turns the checks off for a thread that is about to report a crash, since it may hold any lock.
void stopCheckingThisThread();

// While one exists, its thread must not reach a safepoint. So no collection runs, no object moves and no class is
// unloaded, and raw pointers stay good. Holding a lock that forbids safepoints has the same effect.
class NoSafepointScope {
 public:
  NoSafepointScope();
  ~NoSafepointScope();
  NoSafepointScope(const NoSafepointScope&) = delete;
  NoSafepointScope& operator=(const NoSafepointScope&) = delete;
};

#else

inline void checkLockOrder(LockRank /*rank*/) {}
inline void noteLocked(const void* /*lock*/, LockRank /*rank*/) {}
inline void noteUnlocked(const void* /*lock*/, LockRank /*rank*/) {}
inline void checkHeld(const void* /*lock*/, LockRank /*rank*/) {}
inline void checkMayReachSafepoint() {}
inline void stopCheckingThisThread() {}

class [[maybe_unused]] NoSafepointScope {};

#endif

}  // namespace port
