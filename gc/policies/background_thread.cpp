#include "gc/policies/background_thread.h"

#include "gc/spaces/space.h"
#include "port/memory.h"
#include "port/time.h"

namespace gc {

BackgroundThread::~BackgroundThread() {
  if (!isStarted()) return;
  isQuitting_ = true;
  wake();
  client_.awaitThreads();
}

bool BackgroundThread::start() {
  if (isStarted_.exchange(true)) return true;
  const auto run = [](Mutator& self, void* argument) {
    const port::MemoryScope memory(port::MemoryCategory::Collector);
    auto& thread = *static_cast<BackgroundThread*>(argument);
    thread.self_ = &self;
    thread.id_ = port::currentThreadId();
    thread.random_.seed(port::monotonicNanos());
    thread.body_();
  };
  return client_.startThread("GC concurrent", run, this);
}

void BackgroundThread::poll() {
  constexpr unsigned kPollsPerStressDelay = 16;
  constexpr int64_t kLongestStressDelayNanos = 1'000'000;
  if (isStressed_ && random_() % kPollsPerStressDelay == 0) {
    sleep(randomBelow(kLongestStressDelayNanos));
  } else if (client_.isAskedToStop(*self_)) {
    const Waiting untilPauseEnds(client_, *self_);
  }
}

bool BackgroundThread::sleep(int64_t nanos) {
  const Waiting waiting(client_, *self_);
  return parker_.parkFor(nanos);
}

void BackgroundThread::touch(const Pages& pages) {
  const Waiting waiting(client_, *self_);
  pages.touch();
}

int64_t BackgroundThread::randomBelow(int64_t bound) {
  constexpr unsigned kMostHalvings = 6;
  return static_cast<int64_t>(random_() % bound) >> random_() % kMostHalvings;
}

}  // namespace gc
