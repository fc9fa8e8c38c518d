#include "gc/scenario/standalone_threads.h"

#include <functional>
#include <memory>

#include "port/thread.h"

namespace gc {

// The collector's threads do not allocate, so they need not be attached to the heap.
bool StandaloneThreads::startThread(const char* /*name*/, ThreadBody* body, void* argument) {
  using Work = std::function<void()>;
  auto work = std::make_unique<Work>([this, body, argument] {
    Mutator self;
    endWaiting(self);
    body(self, argument);
    const port::LockGuard guard(lock_);
    --running_;
    --alive_;
    changed_.notifyAll();
  });
  const auto run = [](void* boxed) { (*std::unique_ptr<Work>(static_cast<Work*>(boxed)))(); };
  const port::LockGuard guard(lock_);
  if (!port::startThread(run, work.get())) return false;
  std::ignore = work.release();
  ++alive_;
  ++threadsStarted_;
  return true;
}

void StandaloneThreads::awaitThreads() {
  Mutator self;
  beginWaiting(self);
  const port::LockGuard guard(lock_);
  while (alive_ != 0) changed_.wait(lock_);
  ++running_;
}

void StandaloneThreads::poll(Mutator& mutator) {
  if (!isStopping_) return;
  beginWaiting(mutator);
  endWaiting(mutator);
}

void StandaloneThreads::beginWaiting(Mutator& /*mutator*/) {
  const port::LockGuard guard(lock_);
  --running_;
  changed_.notifyAll();
}

void StandaloneThreads::endWaiting(Mutator& /*mutator*/) {
  const port::LockGuard guard(lock_);
  while (isStopping_) changed_.wait(lock_);
  ++running_;
}

void StandaloneThreads::takeTurn(Mutator& requester) {
  beginWaiting(requester);
  const port::LockGuard guard(lock_);
  while (isTurnTaken_) changed_.wait(lock_);
  isTurnTaken_ = true;
  ++running_;
}

void StandaloneThreads::endTurn(Mutator& /*requester*/) {
  const port::LockGuard guard(lock_);
  isTurnTaken_ = false;
  changed_.notifyAll();
}

StopReport StandaloneThreads::stopTheWorld(Mutator& requester) {
  const port::LockGuard guard(lock_);
  const unsigned others = running_ - 1;
  isStopping_ = true;
  while (running_ != 1) changed_.wait(lock_);
  ++stops_;
  return {others, &requester};
}

void StandaloneThreads::resumeTheWorld(Mutator& /*requester*/) {
  const port::LockGuard guard(lock_);
  isStopping_ = false;
  changed_.notifyAll();
}

}  // namespace gc
