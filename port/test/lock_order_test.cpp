// The checks of port/lock_order.h. This file is compiled with assertions in every build.
#include "port/lock_order.h"

#include <gtest/gtest.h>

#include <thread>

#include "port/sync.h"

namespace port {
namespace {

constinit Mutex world{LockRank::World};
constinit Mutex outer{LockRank::ThreadList};
constinit Mutex otherOuter{LockRank::ThreadList};
constinit SpinLock inner{LockRank::Arena};

template <typename First, typename Second>
void lockBoth(First& first, Second& second) {
  const LockGuard firstGuard(first);
  const LockGuard secondGuard(second);
}

void reachSafepointHolding(Mutex& lock) {
  const LockGuard guard(lock);
  checkMayReachSafepoint();
}

TEST(LockOrder, RefusesAnOuterLockInsideAnInnerOne) {
  lockBoth(outer, inner);
  EXPECT_DEATH(lockBoth(inner, outer), "'thread list' is taken while 'arena' is held");
}

TEST(LockOrder, RefusesTwoLocksOfOneRank) {
  EXPECT_DEATH(lockBoth(outer, otherOuter), "'thread list' is taken while 'thread list' is held");
}

TEST(LockOrder, RemembersTheInnerLockWhenTheOuterIsReleasedFirst) {
  outer.lock();
  inner.lock();
  outer.unlock();
  EXPECT_DEATH(const LockGuard again(outer), "while 'arena' is held");
  inner.unlock();
}

TEST(LockOrder, LetsTryLockGoAgainstTheOrderAndStillCountsItAsHeld) {
  const LockGuard guard(inner);
  if (!outer.tryLock()) FAIL() << "the lock was free";
  EXPECT_DEATH(otherOuter.assertHeld(), "not held by this thread");
  outer.assertHeld();
  outer.unlock();
}

TEST(LockOrder, RefusesAWaitThatKeepsAnInnerLock) {
  const LockGuard outerGuard(outer);
  const LockGuard innerGuard(inner);
  EXPECT_DEATH(Condition().waitFor(outer, 1), "'thread list' is taken while 'arena' is held");
}

TEST(LockOrder, LeavesRawMonitorsToTheirLibraries) {
  Mutex first{LockRank::RawMonitor};
  Mutex second{LockRank::RawMonitor};
  EXPECT_NO_FATAL_FAILURE(lockBoth(first, second));
}

TEST(Safepoints, AreRefusedUnderALockUnlessItsRankAllowsThem) {
  reachSafepointHolding(world);
  EXPECT_DEATH(reachSafepointHolding(outer), "a safepoint is reached while the lock 'thread list' is held");
}

TEST(Safepoints, AreRefusedUntilTheOutermostScopeEnds) {
  {
    const NoSafepointScope outermost;
    { const NoSafepointScope nested; }
    EXPECT_DEATH(checkMayReachSafepoint(), "inside a NoSafepointScope");
    std::thread(checkMayReachSafepoint).join();
  }
  checkMayReachSafepoint();
}

TEST(StoppedWorld, StandsInOnlyForAFreeLockThatForbidsSafepoints) {
  otherOuter.assertWorldIsStopped();
  EXPECT_DEATH(world.assertWorldIsStopped(), "out of the lock 'world'");
  const LockGuard guard(outer);
  EXPECT_DEATH(outer.assertWorldIsStopped(), "out of the lock 'thread list'");
}

}  // namespace
}  // namespace port
