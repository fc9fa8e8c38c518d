// The free chunks of a space in address order, split into consecutive lists so that threads seldom share a lock.
// The lists lie outside the heap: building and searching them touches no free memory.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "gc/spaces/object_bitmap.h"
#include "port/sync.h"

namespace gc {

// Chunks and requests are whole cards. Any thread may call a function, unless its comment says otherwise.
class FreeList {
 public:
  static constexpr size_t kMinChunkBytes = 2 * kCardBytes;  // a smaller hole stays unused until its neighbours die

  explicit FreeList(unsigned threads) : lists_((threads - 1) / kThreadsPerList + 1) {}

  // With the world stopped. Empties the lists, each of which is to take about an equal share of `expectedBytes`.
  void clear(size_t expectedBytes);
  // The chunks are in address order, and above all earlier ones. One thread at a time may append.
  void append(std::span<const AddressRange> chunks);
  // With the world stopped. The chunks are in address order.
  void rebuild(const std::vector<AddressRange>& chunks);
  // First fit, from the low end of a chunk; `thread` chooses the list to try first. Empty if nothing fits.
  [[nodiscard]] AddressRange take(size_t least, size_t preferred, unsigned thread);
  // Drops the free memory that lies in the range. No chunk may pass both ends of the range.
  void withdraw(AddressRange range);
  // Takes the highest chunk if it ends at `end`, and returns its start; otherwise returns `end`.
  [[nodiscard]] uintptr_t takeChunkBelow(uintptr_t end);
  // Gives the whole free pages in the range back to the system.
  void discardPages(AddressRange range);

  [[nodiscard]] size_t bytes() const;
  // The bytes in the range that belong to chunks of at least `leastChunkBytes`.
  [[nodiscard]] size_t bytesIn(AddressRange range, size_t leastChunkBytes);
  // These three need the world to be stopped.
  [[nodiscard]] bool hasChunkOf(size_t bytes) const;
  [[nodiscard]] std::string describe() const;
  template <typename Visit>
  void forEachChunk(Visit visit) const {
    for (const List& list : lists_) {
      list.lock.assertWorldIsStopped();
      std::ranges::for_each(list.chunks, visit);
    }
  }

 private:
  static constexpr unsigned kThreadsPerList = 8;
  static constexpr size_t kSizeClasses = 64;

  struct alignas(kCacheLineBytes) List {
    port::SpinLock lock{port::LockRank::GcFreeList};
    // A chunk that has been used up stays, with a size of 0. A deque grows without copying, which would delay a pause.
    std::deque<AddressRange> chunks VM_GUARDED_BY(lock);
    std::atomic<size_t> bytes = 0;
    // No chunk before hints[c] is big enough for size class c. Taking only shrinks chunks, so hints advance.
    std::array<size_t, kSizeClasses> hints VM_GUARDED_BY(lock){};
  };

  static AddressRange takeFrom(List& list, size_t least, size_t preferred);
  // Calls visit(list, chunk, overlap) for each chunk that overlaps the range, with the list locked.
  template <typename Visit>
  void forEachOverlap(AddressRange range, Visit visit);

  std::vector<List> lists_;
  size_t bytesPerList_ = 1;
  size_t appendedBytes_ = 0;
};

}  // namespace gc
