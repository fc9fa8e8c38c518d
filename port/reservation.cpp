#include "port/reservation.h"

#include <algorithm>
#include <utility>

#include "port/limits.h"

namespace port {

size_t affordableAddresses(size_t wantedBytes) {
  constexpr size_t kAmpleLimit = size_t{8} << 30;
  const size_t limit = std::min(addressSpaceLimit().value_or(kAmpleLimit), kAmpleLimit);
  return std::max<size_t>(wantedBytes / kHugePageSize * limit / kAmpleLimit, 1) * kHugePageSize;
}

bool Reservation::reserve(size_t bytes, Access unused, MemoryCategory category, uintptr_t address) {
  void* start = address == 0 ? port::reserve(bytes, unused, category) : reserveAt(address, bytes, unused, category);
  if (start == nullptr) return false;
  start_ = static_cast<char*>(start);
  size_ = bytes;
  return true;
}

void Reservation::release() {
  if (start_ != nullptr) port::release(std::exchange(start_, nullptr), std::exchange(size_, 0));
  committed_ = 0;
}

// Committing a page twice does no harm, so threads that race here need no lock.
bool Reservation::grow(size_t bytes) {
  if (bytes > size_) return false;
  size_t from = committed_;
  const size_t to = std::min(alignUp(bytes, stepBytes_), size_);
  if (from < to && !port::commit(start_ + from, to - from, access_)) return false;
  while (from < to && !committed_.compare_exchange_weak(from, to)) {
  }
  return true;
}

}  // namespace port
