// The card scanner: a queue of runs of cards, from which several workers find the objects and the slots in those cards.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "gc/spaces/tenure_space.h"

namespace gc {

class CardScanner {
 public:
  // Only the objects whose bits are set in `objects` are found.
  CardScanner(const TenureSpace& space, const ObjectBitmap& objects) : space_(space), objects_(objects) {}

  // While no worker is scanning.
  void add(std::span<const AddressRange> runs) {
    if (isEmpty()) clear();
    runs_.insert(runs_.end(), runs.begin(), runs.end());
  }
  void clear() {
    runs_.clear();
    next_ = 0;
  }
  [[nodiscard]] std::span<const AddressRange> unscanned() const { return std::span(runs_).subspan(next_); }
  [[nodiscard]] bool isEmpty() const { return next_.load(std::memory_order_relaxed) >= runs_.size(); }

  // Takes a few runs, and calls visit(object, run) for each object that may overlap one. Returns the number of cards,
  // which is 0 only if the queue was empty.
  //
  // A scattered card costs a cache miss in the bitmap and then misses on headers, so the runs go through each step
  // together, with prefetching.
  template <typename Visit>
  size_t scanSome(Visit&& visit) {
    const std::span<const AddressRange> runs = claim();
    std::array<Object*, kRunsScannedTogether> before{};
    for (const AddressRange& run : runs) __builtin_prefetch(&objects_.wordOf(run.start));
    for (size_t i = 0; i < runs.size(); ++i) {
      before[i] = space_.objectBefore(runs[i].start, objects_);
      if (before[i] != nullptr) __builtin_prefetch(before[i]);
      for (size_t line = 0; line < kCardBytes; line += kCacheLineBytes)
        __builtin_prefetch(memoryAt(runs[i].start + line));
    }
    size_t cards = 0;
    for (size_t i = 0; i < runs.size(); ++i) {
      cards += runs[i].size() / kCardBytes;
      if (before[i] != nullptr) visit(before[i], runs[i]);
      objects_.forEachObject(runs[i], [&](Object* object) { visit(object, runs[i]); });
    }
    return cards;
  }

 private:
  static constexpr size_t kRunsScannedTogether = 16;

  std::span<const AddressRange> claim() {
    size_t first = next_.load(std::memory_order_relaxed);
    size_t count = 0;
    do {
      count = std::min(runs_.size() - first, kRunsScannedTogether);
    } while (count != 0 && !next_.compare_exchange_weak(first, first + count, std::memory_order_relaxed));
    return {runs_.data() + first, count};
  }

  const TenureSpace& space_;
  const ObjectBitmap& objects_;
  std::vector<AddressRange> runs_;
  alignas(kCacheLineBytes) std::atomic<size_t> next_ = 0;
};

// Shows the strong slots of the object that lie in the range: visitSlot(slot) for each field, and then visitRun(run)
// for its elements or its tail.
template <typename VisitSlot, typename VisitRun>
[[gnu::always_inline]] inline void forStrongSlotsWithin(Object* object, AddressRange range, VisitSlot&& visitSlot,
                                                        VisitRun&& visitRun) {
  const Shape& shape = object->shape();
  if (!isArray(shape)) {
    for (uint32_t i = 0; i < shape.referenceCount; ++i) {
      CompressedRef& slot = slotAt(object, shape.referenceOffsets[i]);
      if (range.contains(addressOf(&slot))) visitSlot(slot);
    }
  }
  const SlotRun run = slotRunOf(object, shape);
  const uintptr_t start = std::max(addressOf(run.first), range.start);
  const uintptr_t end = std::min(addressOf(run.first + run.count), range.end);
  if (start < end)
    visitRun(SlotRun{static_cast<CompressedRef*>(memoryAt(start)), (end - start) / sizeof(CompressedRef)});
}

// The same for a caller to whom a referent is just another slot.
template <typename VisitSlot, typename VisitRun>
[[gnu::always_inline]] inline void forSlotsWithin(Object* object, AddressRange range, uint32_t referentOffset,
                                                  VisitSlot&& visitSlot, VisitRun&& visitRun) {
  if (object->shape().kind == ShapeKind::Reference && range.contains(addressOf(object) + referentOffset))
    visitSlot(slotAt(object, referentOffset));
  forStrongSlotsWithin(object, range, visitSlot, visitRun);
}

// Reads a slot that the program may be writing. What the program wrote to the object before it stored this reference is
// then visible too.
inline CompressedRef readRacing(const CompressedRef& slot) { return {__atomic_load_n(&slot.bits, __ATOMIC_ACQUIRE)}; }

}  // namespace gc
