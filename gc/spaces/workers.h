// The collector's threads. The caller is worker 0, and the helpers start when first needed. Beside the program there
// may be two callers at once, and then the second works alone.
#pragma once

#include <atomic>
#include <climits>
#include <utility>

#include "gc/object_model.h"
#include "port/time.h"

namespace gc {

// A range cut into pieces for workers to claim.
struct Stripes {
  AddressRange range;
  size_t stripeBytes;

  [[nodiscard]] size_t count() const { return (range.size() + stripeBytes - 1) / stripeBytes; }
  [[nodiscard]] AddressRange operator[](size_t index) const {
    const uintptr_t start = range.start + index * stripeBytes;
    return {start, std::min(start + stripeBytes, range.end)};
  }
};

class Workers {
 public:
  explicit Workers(unsigned count) : count_(count) {}
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  [[nodiscard]] unsigned count() const { return count_; }

  // Calls task(0) on this thread, and task(n) on each helper that wakes before that call returns. Then it waits for
  // those helpers only. Worker 0 must be able to finish the task alone, so a helper that the system is slow to schedule
  // does not lengthen the pause.
  template <typename Task>
  void run(Task task, unsigned mostWorkers = UINT_MAX) {
    runErased([](void* erased, unsigned worker) { (*static_cast<Task*>(erased))(worker); }, &task, mostWorkers);
  }

  [[nodiscard]] bool isWorthSharing(size_t items) const { return count_ > 1 && items >= kLeastItemsToShare; }
  // Calls body(i, worker) for each i below `count`, in parallel. Workers claim the indices in increasing order.
  template <typename Body>
  void forEachAsWorker(size_t count, Body body) {
    std::atomic<size_t> next = 0;
    const auto claimAll = [&](unsigned worker) {
      for (size_t index = next++; index < count; index = next++) body(index, worker);
    };
    isWorthSharing(count) ? run(claimAll) : claimAll(0);
  }
  template <typename Body>
  void forEach(size_t count, Body body) {
    forEachAsWorker(count, [&](size_t index, unsigned /*worker*/) { body(index); });
  }

  struct Activity {
    unsigned threads;
    int64_t stallNanos;
  };
  void addStall(int64_t nanos) { stallNanos_ += nanos; }
  // The processor time of the calling thread and of all that the helpers have finished.
  [[nodiscard]] port::CpuTimes cpuTimes() const;
  // The activity since the last call.
  Activity takeActivity() { return {std::exchange(mostThreads_, 1), stallNanos_.exchange(0)}; }

 private:
  using Function = void (*)(void*, unsigned);
  static constexpr size_t kLeastItemsToShare = 16;
  static constexpr uint32_t kOpen = 1U << 31;

  void runErased(Function function, void* task, unsigned mostWorkers);
  void startHelpers();
  void serve();

  unsigned count_;
  std::atomic<bool> areTaken_ = false;  // the helpers, by a caller
  bool started_ = false;
  unsigned mostThreads_ = 1;
  std::atomic<unsigned> mostWorkers_ = 1;  // of the current round
  Function function_ = nullptr;
  void* task_ = nullptr;
  std::atomic<uint32_t> round_ = 0;     // helpers sleep on this
  std::atomic<uint32_t> entrance_ = 0;  // the kOpen bit while helpers may join, plus the number that have joined
  std::atomic<uint32_t> finished_ = 0;
  std::atomic<uint32_t> liveHelpers_ = 0;
  std::atomic<bool> quitting_ = false;
  std::atomic<int64_t> stallNanos_ = 0;
  std::atomic<int64_t> helpersUserNanos_ = 0;
  std::atomic<int64_t> helpersSystemNanos_ = 0;
};

}  // namespace gc
