// A range of addresses that is filled from its start, and becomes writable only as far as it is used.
#pragma once

#include <atomic>

#include "port/virtual_memory.h"

namespace port {

// `wantedBytes` is a multiple of kHugePageSize. A low `ulimit -v` shrinks every large range in proportion.
[[nodiscard]] size_t affordableAddresses(size_t wantedBytes);

// It has no destructor, so that it can be a global that outlives `main`.
class Reservation {
 public:
  // Pages are committed with `access`, in multiples of `stepBytes`, which is a power of two.
  explicit constexpr Reservation(size_t stepBytes, Access access = Access::ReadWrite)
      : stepBytes_(stepBytes), access_(access) {}

  // Claims the range, at `address` unless that is 0. Pages allow only `unused` until they are committed.
  [[nodiscard]] bool reserve(size_t bytes, Access unused, MemoryCategory category, uintptr_t address = 0);
  void release();

  // Makes the first `bytes` writable. False if the range is shorter or the system refuses. Any thread may call it.
  [[nodiscard]] bool commit(size_t bytes) { return bytes <= committed_.load(std::memory_order_acquire) || grow(bytes); }

  [[nodiscard]] void* start() const { return start_; }  // null while nothing is reserved
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] size_t committedBytes() const { return committed_; }

 private:
  bool grow(size_t bytes);

  char* start_ = nullptr;
  size_t size_ = 0;
  std::atomic<size_t> committed_ = 0;
  size_t stepBytes_;
  Access access_;
};

}  // namespace port
