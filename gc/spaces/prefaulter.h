// A background thread that touches pages while the program runs, so that the next pause takes no page faults on them.
// The first touch of a page costs about as much as promoting the objects that fill it, and more under a hypervisor.
#pragma once

#include <atomic>

#include "gc/object_model.h"
#include "port/sync.h"

namespace gc {

class Prefaulter {
 public:
  Prefaulter() = default;
  ~Prefaulter();
  Prefaulter(const Prefaulter&) = delete;
  Prefaulter& operator=(const Prefaulter&) = delete;

  // Replaces any earlier request. The contents of the range are not changed, so it may be in use or even decommitted.
  void request(AddressRange range);

 private:
  void serve();

  port::Mutex lock_{port::LockRank::GcPrefaulter};
  port::Condition changed_;
  AddressRange waiting_ VM_GUARDED_BY(lock_){};
  bool quitting_ VM_GUARDED_BY(lock_) = false;
  std::atomic<bool> running_ = false;
};

}  // namespace gc
