#include "gc/phases/work_pool.h"

#include "port/backoff.h"
#include "port/check.h"
#include "port/memory.h"
#include "port/time.h"

namespace gc {
namespace {

constexpr size_t kInitialStackItems = 2048;
constexpr size_t kKeptStackItems = 64 * kKiB;  // a stack that has grown beyond this is freed after the drain
constexpr size_t kMostItemsOffered = 1024;
// Waking a helper takes tens of microseconds, and from then on each object costs an atomic operation.
constexpr int64_t kSoloNanos = 300'000;
constexpr unsigned kBatchesPerClockReading = 8;

}  // namespace

WorkItem* WorkStack::grow() {
  const size_t items = limit_ - bottom_;
  const size_t capacity = std::max(2 * items, kInitialStackItems);
  bottom_ =
      static_cast<WorkItem*>(port::reallocate(bottom_, capacity * sizeof(WorkItem), port::MemoryCategory::Collector));
  if (bottom_ == nullptr) port::exhausted("no native memory for the collector's stack of {} items", capacity);
  limit_ = bottom_ + capacity;
  return bottom_ + items;
}

void WorkStack::releaseMemory() {
  port::deallocate(bottom_, port::MemoryCategory::Collector);
  bottom_ = top_ = limit_ = nullptr;
}

void WorkStack::offer() {
  const size_t count = std::min<size_t>((top_ - bottom_) / 2, kMostItemsOffered);
  if (count == 0 || hasOffer_.load(std::memory_order_relaxed)) return;
  const port::LockGuard guard(offerLock_);
  // The oldest items are nearest the roots, so they tend to lead to the most work. The newest items fill their places.
  offered_.assign(bottom_, bottom_ + count);
  top_ -= count;
  std::copy_n(top_, count, bottom_);
  hasOffer_ = true;
}

bool WorkStack::stealFrom(WorkStack& victim) {
  if (!victim.hasOffer_) return false;
  const port::LockGuard guard(victim.offerLock_);
  if (!victim.hasOffer_) return false;
  Cursor cursor(*this);
  for (const WorkItem item : victim.offered_) cursor.push(item);
  victim.hasOffer_ = false;
  return true;
}

void WorkPool::drain(TracingWork& work, unsigned mostWorkers) {
  const bool hasHelpers = std::min(mostWorkers, workers_.count()) > 1;
  const int64_t start = port::monotonicNanos();
  for (unsigned batches = 1; !work.mustStop() && work.runBatch(0, false); ++batches) {
    if (!hasHelpers || batches % kBatchesPerClockReading != 0) continue;
    if (port::monotonicNanos() - start < kSoloNanos) continue;
    busyWorkers_ = 1;
    workers_.run([&](unsigned worker) { drainShared(work, worker); }, mostWorkers);
    gatherLeftovers();
    break;
  }
  for (WorkStack& stack : stacks_) {
    if (stack.empty() && static_cast<size_t>(stack.limit_ - stack.bottom_) > kKeptStackItems) stack.releaseMemory();
  }
}

void WorkPool::gatherLeftovers() {
  WorkStack& first = stacks_[0];
  for (WorkStack& stack : stacks_) {
    first.stealFrom(stack);
    if (&stack == &first) continue;
    WorkStack::Cursor gathered(first);
    std::for_each(stack.bottom_, stack.top_, [&](WorkItem item) { gathered.push(item); });
    stack.top_ = stack.bottom_;
  }
}

// Termination detection: a worker counts as busy while it has work or an offer that nobody has taken, so there is no
// work anywhere once busyWorkers_ is 0. A worker therefore takes back its own offer before it goes idle.
void WorkPool::drainShared(TracingWork& work, unsigned worker) {
  WorkStack& own = stacks_[worker];
  if (worker != 0) ++busyWorkers_;
  do {
    while (!work.mustStop() && work.runBatch(worker, true)) own.offer();
  } while (!work.mustStop() && (own.stealFrom(own) || awaitWork(work, worker)));
}

// Spins until it has stolen some work (true), or until every worker is idle or the work must stop (false).
bool WorkPool::awaitWork(const TracingWork& work, unsigned worker) {
  const int64_t start = port::monotonicNanos();
  bool found = false;
  --busyWorkers_;
  for (port::Backoff backoff; !found && busyWorkers_ != 0 && !work.mustStop(); backoff.pause(worker != 0)) {
    for (size_t i = 1; i < stacks_.size() && !found; ++i) {
      WorkStack& victim = stacks_[(worker + i) % stacks_.size()];
      if (!victim.hasOffer_) continue;
      ++busyWorkers_;
      // The thief is counted before it steals, so the count cannot reach 0 while the items change hands.
      found = stacks_[worker].stealFrom(victim);
      if (!found) --busyWorkers_;
    }
    if (found) break;
  }
  workers_.addStall(port::monotonicNanos() - start);
  return found;
}

}  // namespace gc
