#include "gc/spaces/prefaulter.h"

#include "port/memory.h"
#include "port/thread.h"
#include "port/virtual_memory.h"

namespace gc {

Prefaulter::~Prefaulter() {
  {
    const port::LockGuard guard(lock_);
    quitting_ = true;
    changed_.notifyOne();
  }
  while (running_) port::yieldProcessor();
}

void Prefaulter::request(AddressRange range) {
  constexpr size_t kStackBytes = 64 * kKiB;
  const port::LockGuard guard(lock_);
  waiting_ = range;
  if (isEmpty(range)) return;
  if (running_) return changed_.notifyOne();
  running_ = port::startThread([](void* self) { static_cast<Prefaulter*>(self)->serve(); }, this, kStackBytes);
}

void Prefaulter::serve() {
  const port::MemoryScope memory(port::MemoryCategory::Collector);
  port::setCurrentThreadName("GC prefaulter");
  lock_.lock();
  while (!quitting_) {
    if (isEmpty(waiting_)) {
      changed_.wait(lock_);
      continue;
    }
    // Populate a small piece at a time, because other threads cannot map or unmap memory during the system call.
    const AddressRange piece{waiting_.start, std::min(waiting_.start + port::kHugePageSize, waiting_.end)};
    waiting_.start = piece.end;
    const port::UnlockGuard unlocked(lock_);
    port::populate(memoryAt(piece.start), piece.size());
  }
  lock_.unlock();
  running_ = false;
}

}  // namespace gc
