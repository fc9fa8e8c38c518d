// A background thread that touches pages while the program runs, so that the next pause takes no page faults on them.
// The first touch of a page costs about as much as promoting the objects that fill it, and more under a hypervisor.
#pragma once

#include <atomic>
#include <deque>
#include <vector>

#include "gc/spaces/space.h"
#include "port/sync.h"

namespace gc {

class Prefaulter {
 public:
  Prefaulter() = default;
  ~Prefaulter();
  Prefaulter(const Prefaulter&) = delete;
  Prefaulter& operator=(const Prefaulter&) = delete;

  // Replaces any earlier request. The contents of the ranges are not changed, so they may be in use or even
  // decommitted. The next pause is expected to need the urgent ones.
  void request(const std::vector<Pages>& urgent, Pages later);
  // Whether an urgent page is still untouched.
  [[nodiscard]] bool isLate() const { return urgentPieces_.load(std::memory_order_relaxed) != 0; }
  // Helps with the urgent pages, and returns when all are touched.
  void catchUp();

 private:
  void serve();
  void touchNextPiece() VM_REQUIRES(lock_);

  port::Mutex lock_{port::LockRank::GcPrefaulter};
  port::Condition changed_;
  std::deque<Pages> pieces_ VM_GUARDED_BY(lock_);
  size_t urgentWaiting_ VM_GUARDED_BY(lock_) = 0;  // at the front of pieces_
  std::atomic<size_t> urgentPieces_ = 0;           // those, and the ones that are being touched
  bool quitting_ VM_GUARDED_BY(lock_) = false;
  std::atomic<bool> running_ = false;
};

}  // namespace gc
