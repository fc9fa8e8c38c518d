#include "gc/scenario/standalone_threads.h"

namespace gc {

// The collector's threads do not allocate, so they need not be attached to the heap.
bool StandaloneThreads::startThread(const char* /*name*/, ThreadBody* body, void* argument) {
  started_.emplace_back([this, body, argument] {
    Mutator self;
    endWaiting(self);
    body(self, argument);
    beginWaiting(self);
  });
  return true;
}

void StandaloneThreads::awaitThreads() {
  Mutator self;
  beginWaiting(self);
  started_.clear();
  endWaiting(self);
}

void StandaloneThreads::poll(Mutator& mutator) {
  if (!isStopping_) return;
  beginWaiting(mutator);
  endWaiting(mutator);
}

void StandaloneThreads::beginWaiting(Mutator& /*mutator*/) {
  const std::scoped_lock guard(lock_);
  --running_;
  changed_.notify_all();
}

void StandaloneThreads::endWaiting(Mutator& /*mutator*/) {
  std::unique_lock guard(lock_);
  changed_.wait(guard, [&] { return !isStopping_; });
  ++running_;
}

void StandaloneThreads::takeTurn(Mutator& requester) {
  beginWaiting(requester);
  turn_.lock();
  endWaiting(requester);
}

StopReport StandaloneThreads::stopTheWorld(Mutator& requester) {
  std::unique_lock guard(lock_);
  const unsigned others = running_ - 1;
  isStopping_ = true;
  ++stops_;
  changed_.wait(guard, [&] { return running_ == 1; });
  return {others, &requester};
}

void StandaloneThreads::resumeTheWorld(Mutator& /*requester*/) {
  const std::scoped_lock guard(lock_);
  isStopping_ = false;
  changed_.notify_all();
}

}  // namespace gc
