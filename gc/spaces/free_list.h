// The free chunks of a space in address order, split into consecutive lists so that threads seldom share a lock.
// The lists lie outside the heap: building and searching them touches no free memory.
#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "gc/spaces/object_bitmap.h"
#include "port/sync.h"

namespace gc {

// Chunks and requests are whole cards.
class FreeList {
 public:
  static constexpr size_t kMinChunkBytes = 2 * kCardBytes;  // a smaller hole stays unused until its neighbours die

  explicit FreeList(unsigned threads) : lists_((threads - 1) / kThreadsPerList + 1) {}

  // With the world stopped. The chunks are in address order.
  void rebuild(std::vector<AddressRange> chunks);
  // First fit, from the low end of a chunk; `thread` chooses the list to try first. Empty if nothing fits.
  [[nodiscard]] AddressRange take(size_t least, size_t preferred, unsigned thread);

  [[nodiscard]] size_t bytes() const;
  // With the world stopped.
  [[nodiscard]] bool hasChunkOf(size_t bytes) const;
  [[nodiscard]] std::string describe() const;
  // A chunk that has been used up stays in the vector, with a size of 0.
  [[nodiscard]] const std::vector<AddressRange>& chunks() const { return chunks_; }

 private:
  static constexpr unsigned kThreadsPerList = 8;
  static constexpr size_t kSizeClasses = 64;

  struct alignas(kCacheLineBytes) List {
    port::SpinLock lock{port::LockRank::GcFreeList};
    size_t first = 0;
    size_t end = 0;
    std::atomic<size_t> bytes = 0;
    // No chunk before hints[c] is big enough for size class c. Chunks only shrink, so hints only advance.
    std::array<size_t, kSizeClasses> hints VM_GUARDED_BY(lock){};
  };

  AddressRange takeFrom(List& list, size_t least, size_t preferred);

  std::vector<AddressRange> chunks_;
  std::vector<List> lists_;
};

}  // namespace gc
