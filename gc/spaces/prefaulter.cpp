#include "gc/spaces/prefaulter.h"

#include "gc/spaces/workers.h"
#include "port/memory.h"
#include "port/thread.h"
#include "port/virtual_memory.h"

namespace gc {

Prefaulter::~Prefaulter() {
  {
    const port::LockGuard guard(lock_);
    quitting_ = true;
    changed_.notifyAll();
  }
  while (running_) port::yieldProcessor();
}

void Prefaulter::request(const std::vector<Pages>& urgent, Pages later) {
  constexpr size_t kStackBytes = 64 * kKiB;
  const port::LockGuard guard(lock_);
  const auto add = [&](const Pages& pages) VM_REQUIRES(lock_) {
    const Stripes stripes{pages.range, port::kHugePageSize};
    for (size_t i = 0; i < stripes.count(); ++i) pieces_.push_back({stripes[i], pages.space});
  };
  pieces_.clear();
  for (const Pages& pages : urgent) add(pages);
  urgentPieces_ += pieces_.size() - std::exchange(urgentWaiting_, pieces_.size());
  add(later);
  changed_.notifyAll();
  if (!running_ && !pieces_.empty())
    running_ = port::startThread([](void* self) { static_cast<Prefaulter*>(self)->serve(); }, this, kStackBytes);
}

void Prefaulter::touchNextPiece() {
  const Pages piece = pieces_.front();
  pieces_.pop_front();
  const bool isUrgent = urgentWaiting_ != 0;
  urgentWaiting_ -= isUrgent ? 1 : 0;
  {
    const port::UnlockGuard unlocked(lock_);
    piece.touch();
  }
  if (isUrgent && --urgentPieces_ == 0) changed_.notifyAll();
}

void Prefaulter::catchUp() {
  const port::LockGuard guard(lock_);
  while (isLate()) urgentWaiting_ != 0 ? touchNextPiece() : changed_.wait(lock_);
}

void Prefaulter::serve() {
  const port::MemoryScope memory(port::MemoryCategory::Collector);
  port::setCurrentThreadName("GC prefaulter");
  lock_.lock();
  while (!quitting_) pieces_.empty() ? changed_.wait(lock_) : touchNextPiece();
  lock_.unlock();
  running_ = false;
}

}  // namespace gc
