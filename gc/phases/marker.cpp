#include "gc/phases/marker.h"

#include <array>

#include "hooks/hooks.h"
#include "port/time.h"

namespace gc {
namespace {

// Objects wait here between being prefetched and being scanned, so that their cache misses overlap.
class PrefetchQueue {
 public:
  [[nodiscard]] bool empty() const { return added_ == taken_; }
  [[nodiscard]] bool full() const { return added_ - taken_ == kLength; }
  void add(Object* object) {
    __builtin_prefetch(object);
    objects_[added_++ % kLength] = object;
  }
  Object* take() { return objects_[taken_++ % kLength]; }

 private:
  static constexpr size_t kLength = 8;

  std::array<Object*, kLength> objects_{};
  size_t added_ = 0;
  size_t taken_ = 0;
};

}  // namespace

size_t Marker::mark(std::span<Space* const> spaces, const TraceScope& scope) {
  constexpr size_t kClearingStripeBytes = 16 * kMiB;
  const int64_t start = port::monotonicNanos();
  for (const Space* space : spaces) {
    const Stripes stripes{space->extent(), kClearingStripeBytes};
    pool_.workers().forEach(stripes.count(), [&](size_t index) { bitmap_.clear(stripes[index]); });
  }

  hooks::MarkEnded ended{.weak = trace(scope)};
  for (Findings& findings : findings_) {
    ended.live.objects += std::exchange(findings.live.objects, 0);
    ended.live.bytes += std::exchange(findings.live.bytes, 0);
  }
  ended.nanos = port::monotonicNanos() - start;
  hooks::Hooks::fire(ended);
  unloadClasses(scope);
  return ended.live.bytes;
}

Object* Marker::keep(Object* object) {
  if (!bitmap_.test(addressOf(object))) {
    bitmap_.set(addressOf(object));
    WorkStack::Cursor(pool_.stack(0)).push(WorkItem(object));
  }
  return object;
}

void Marker::drain(std::vector<Object*>& discovered) {
  pool_.drain(*this);
  for (Findings& findings : findings_) {
    discovered.insert(discovered.end(), findings.discovered.begin(), findings.discovered.end());
    findings.discovered.clear();
    for (const Shape* shape : findings.newShapes) noteFirstInstance(*shape);
    findings.newShapes.clear();
  }
}

Object* Marker::survivorOf(Object* object) const { return bitmap_.test(addressOf(object)) ? object : nullptr; }

bool Marker::runBatch(unsigned worker, bool shared) {
  if (pool_.stack(worker).empty()) return false;
  shared ? markBatch<true>(worker) : markBatch<false>(worker);
  return true;
}

// Without kShared this is the only running worker, and it sets mark bits without atomic instructions.
template <bool kShared>
[[gnu::flatten]] void Marker::markBatch(unsigned worker) {
  WorkStack::Cursor stack(pool_.stack(worker));
  const ObjectBitmap& bitmap = bitmap_;
  hooks::ObjectVolume live = findings_[worker].live;

  const auto markSlot = [&](CompressedRef slot) {
    const uintptr_t address = addressOf(slot.get());
    if (address == 0 || bitmap.test(address)) return;
    if constexpr (kShared) {
      if (!bitmap.claim(address)) return;
    } else {
      bitmap.set(address);
    }
    stack.push(WorkItem(slot.get()));
  };
  const auto markRun = [&](SlotRun whole) {
    const SlotRun run = stack.firstPieceOf(whole);
    for (size_t i = run.count; i-- > 0;) markSlot(run.first[i]);
  };
  const auto scan = [&](Object* object) {
    Shape& shape = object->shape();
    // Read before writing, so that the shape's cache line stays shared among the workers.
    const std::atomic_ref isMarked(shape.instanceMarked);
    if (!isMarked.load(std::memory_order_relaxed)) [[unlikely]] {
      isMarked.store(true, std::memory_order_relaxed);
      findings_[worker].newShapes.push_back(&shape);
    }
    ++live.objects;
    live.bytes += heapSize(object);
    if (!isArray(shape)) {
      const uint32_t* offsets = shape.referenceOffsets;
      for (uint32_t i = shape.referenceCount; i-- > 0;) markSlot(slotAt(object, offsets[i]));
    }
    if (shape.kind == ShapeKind::Instance) return;
    if (shape.kind != ShapeKind::Reference) return markRun(slotRunOf(object, shape));
    if (referentOf(object).bits == 0) return;
    holdsWeakly(object) ? findings_[worker].discovered.push_back(object) : markSlot(referentOf(object));
  };

  PrefetchQueue queue;
  for (unsigned budget = 2 * WorkPool::kBatchItems;;) {
    if (budget != 0 && !queue.full() && !stack.empty()) {
      --budget;
      const WorkItem item = stack.pop();
      item.isRun() ? markRun(item.run()) : queue.add(item.as<Object>());
    } else if (!queue.empty()) {
      scan(queue.take());
    } else {
      break;
    }
  }
  findings_[worker].live = live;
}

}  // namespace gc
