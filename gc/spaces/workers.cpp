#include "gc/spaces/workers.h"

#include "port/backoff.h"
#include "port/memory.h"
#include "port/sync.h"
#include "port/thread.h"

namespace gc {

Workers::~Workers() {
  quitting_ = true;
  ++round_;
  port::futexWakeAll(round_);
  for (port::Backoff backoff; liveHelpers_ != 0;) backoff.pause();
}

void Workers::startHelpers() {
  constexpr size_t kStackBytes = 256 * kKiB;
  started_ = true;
  for (unsigned i = 1; i < count_; ++i) {
    ++liveHelpers_;
    if (!port::startThread([](void* self) { static_cast<Workers*>(self)->serve(); }, this, kStackBytes)) --liveHelpers_;
  }
}

void Workers::runErased(Function function, void* task, unsigned mostWorkers) {
  if (std::min(mostWorkers, count_) == 1 || areTaken_.exchange(true)) return function(task, 0);
  mostWorkers_ = std::min(mostWorkers, count_);
  function_ = function;
  task_ = task;
  finished_ = 0;
  entrance_ = kOpen;
  ++round_;
  started_ ? port::futexWakeAll(round_) : startHelpers();

  function(task, 0);

  const uint32_t joined = entrance_.exchange(0) & ~kOpen;
  for (port::Backoff backoff; finished_ != joined;) backoff.pause();
  mostThreads_ = std::max(mostThreads_, joined + 1);
  areTaken_ = false;
}

port::CpuTimes Workers::cpuTimes() const {
  const port::CpuTimes own = port::threadCpuTimes();
  return {own.userNanos + helpersUserNanos_, own.systemNanos + helpersSystemNanos_};
}

void Workers::serve() {
  const port::MemoryScope memory(port::MemoryCategory::Collector);
  port::setCurrentThreadName("GC worker");
  for (uint32_t served = 0;;) {
    while (round_ == served) port::futexWait(round_, served);
    served = round_;
    if (quitting_) break;
    // A helper that is delayed here can join a later round, and then join that round again. So the count is checked
    // too, to keep worker numbers below count_.
    for (uint32_t seen = entrance_; (seen & kOpen) != 0 && (seen & ~kOpen) + 1 < mostWorkers_;) {
      if (!entrance_.compare_exchange_weak(seen, seen + 1)) continue;
      const port::CpuTimes start = port::threadCpuTimes();
      function_(task_, (seen & ~kOpen) + 1);
      const port::CpuTimes used = port::threadCpuTimes() - start;
      helpersUserNanos_ += used.userNanos;
      helpersSystemNanos_ += used.systemNanos;
      ++finished_;
      break;
    }
  }
  --liveHelpers_;
}

}  // namespace gc
