#include "gc/policies/background_thread.h"

#include "gc/spaces/space.h"
#include "gc/spaces/workers.h"
#include "port/memory.h"
#include "port/time.h"
#include "port/virtual_memory.h"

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
    client_.beginWaiting(*self_);
    client_.endWaiting(*self_);
  }
}

bool BackgroundThread::sleep(int64_t nanos) {
  client_.beginWaiting(*self_);
  const bool wasWoken = parker_.parkFor(nanos);
  client_.endWaiting(*self_);
  return wasWoken;
}

void BackgroundThread::touch(port::AddressRange pages) {
  client_.beginWaiting(*self_);
  port::populate(reinterpret_cast<void*>(pages.start), pages.size());
  client_.endWaiting(*self_);
}

void BackgroundThread::touch(Space& space, port::AddressRange pages) {
  const Stripes hugePages{pages, port::kHugePageSize};
  client_.beginWaiting(*self_);
  for (size_t i = 0; i < hugePages.count(); ++i) space.touch(hugePages[i]);
  client_.endWaiting(*self_);
}

int64_t BackgroundThread::randomBelow(int64_t bound) {
  constexpr unsigned kMostHalvings = 6;
  return static_cast<int64_t>(random_() % bound) >> random_() % kMostHalvings;
}

}  // namespace gc
