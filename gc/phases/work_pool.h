// Work stealing for the phases that trace the object graph.
#pragma once

#include <atomic>
#include <vector>

#include "gc/spaces/workers.h"
#include "port/sync.h"

namespace gc {

// One address in the heap, or a run of slots there, packed into a word: the address divided by 4 is in the low
// kAddressBits, and a run's length is above them.
class WorkItem {
 public:
  WorkItem() = default;
  explicit WorkItem(const void* address) : bits_(addressOf(address) / sizeof(CompressedRef)) {}
  explicit WorkItem(SlotRun run) : bits_(WorkItem(run.first).bits_ | run.count << kAddressBits) {}

  [[nodiscard]] bool isRun() const { return bits_ >> kAddressBits != 0; }
  template <typename T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(bits_ * sizeof(CompressedRef));
  }
  [[nodiscard]] uintptr_t address() const { return bits_ % (uint64_t{1} << kAddressBits) * sizeof(CompressedRef); }
  [[nodiscard]] SlotRun run() const { return {reinterpret_cast<CompressedRef*>(address()), bits_ >> kAddressBits}; }

  static constexpr unsigned kAddressBits = 35;
  static constexpr size_t kLongestRun = SIZE_MAX >> kAddressBits;

 private:
  static_assert(port::kWidestHeapRange.end / sizeof(CompressedRef) <= uint64_t{1} << kAddressBits);

  uint64_t bits_;
};

// One worker's stack of work, which it pushes and pops without atomic operations. Between batches the worker moves some
// of its oldest items to an offer, a locked list that an idle worker can steal whole.
class alignas(kCacheLineBytes) WorkStack {
 public:
  // Keeps the top in a register while a batch runs. Nothing else may use the stack meanwhile.
  class Cursor {
   public:
    explicit Cursor(WorkStack& stack) : stack_(stack), top_(stack.top_) {}
    ~Cursor() { stack_.top_ = top_; }
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;

    [[nodiscard]] bool empty() const { return top_ == stack_.bottom_; }
    WorkItem pop() { return *--top_; }
    void push(WorkItem item) {
      if (top_ == stack_.limit_) [[unlikely]] {
        top_ = stack_.grow();
      }
      *top_++ = item;
    }
    // Returns a short first piece of the run. The rest is pushed in halves, so that other workers can steal a fair
    // share of a long array.
    [[gnu::always_inline]] SlotRun firstPieceOf(SlotRun run) {
      while (run.count > kRunPieceSlots) {
        const size_t kept = run.count - std::min(run.count / 2, WorkItem::kLongestRun);
        push(WorkItem(SlotRun{run.first + kept, run.count - kept}));
        run.count = kept;
      }
      return run;
    }

   private:
    WorkStack& stack_;
    WorkItem* top_;
  };

  WorkStack() = default;
  ~WorkStack() { releaseMemory(); }

  [[nodiscard]] bool empty() const { return top_ == bottom_; }
  template <typename Predicate>
  void eraseIf(Predicate predicate) {
    top_ = std::remove_if(bottom_, top_, predicate);
  }

 private:
  friend class WorkPool;
  static constexpr size_t kRunPieceSlots = 64;

  // Enlarges the full stack, and returns the new address of its top.
  WorkItem* grow();
  void releaseMemory();
  void offer();
  bool stealFrom(WorkStack& victim);

  WorkItem* bottom_ = nullptr;
  WorkItem* top_ = nullptr;
  WorkItem* limit_ = nullptr;
  alignas(kCacheLineBytes) std::atomic<bool> hasOffer_ = false;
  port::SpinLock offerLock_{port::LockRank::GcWorkPool};
  std::vector<WorkItem> offered_ VM_GUARDED_BY(offerLock_);
};

class TracingWork {
 public:
  // Does a few microseconds of work; false if this worker has none. Unless `shared`, no other worker is running.
  virtual bool runBatch(unsigned worker, bool shared) = 0;
  // Any worker asks this between batches. Once it is true, it stays true until the drain has returned.
  [[nodiscard]] virtual bool mustStop() const { return false; }

 protected:
  ~TracingWork() = default;
};

class WorkPool {
 public:
  static constexpr unsigned kBatchItems = 256;

  explicit WorkPool(Workers& workers) : workers_(workers), stacks_(workers.count()) {}

  [[nodiscard]] Workers& workers() const { return workers_; }
  [[nodiscard]] WorkStack& stack(unsigned worker) { return stacks_[worker]; }

  // Returns when no worker has any work, or when the work must stop; what is left is then on the stack of worker 0.
  // Worker 0 starts alone, and wakes the helpers once that has taken a while.
  void drain(TracingWork& work, unsigned mostWorkers = UINT_MAX);
  // Moves all work to the stack of worker 0, where a drain starts.
  void gatherLeftovers();

 private:
  void drainShared(TracingWork& work, unsigned worker);
  bool awaitWork(const TracingWork& work, unsigned worker);

  Workers& workers_;
  std::vector<WorkStack> stacks_;
  std::atomic<unsigned> busyWorkers_ = 0;
};

}  // namespace gc
