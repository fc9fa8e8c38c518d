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

// One worker's batch of work. Without kShared it is the only running worker, and sets mark bits without atomic
// instructions. The program may be writing the slots meanwhile, so each is read once.
template <bool kShared>
class Marker::Batch {
 public:
  Batch(Marker& marker, unsigned worker)
      : marker_(marker),
        findings_(marker.findings_[worker]),
        stack_(marker.pool_.stack(worker)),
        marks_(marker.marks_),
        reach_(marker.reach_),
        regions_(marker.regions_) {}

  // False if there was nothing to do.
  template <bool kNarrow>
  [[gnu::flatten]] bool run() {
    if constexpr (kNarrow) assumeNarrow();
    if (stack_.empty()) return scanCards();
    PrefetchQueue queue;
    for (unsigned budget = 2 * WorkPool::kBatchItems;;) {
      if (budget != 0 && !queue.full() && !stack_.empty()) {
        --budget;
        const WorkItem item = stack_.pop();
        if (item.address() < reach_.deferredBelow) [[unlikely]] {
          findings_.deferred.push_back(item);
        } else {
          item.isRun() ? markRun(item.run()) : queue.add(item.as<Object>());
        }
      } else if (!queue.empty()) {
        scan(queue.take());
      } else {
        break;
      }
    }
    findings_.marked.objects += marked_.objects;
    findings_.marked.bytes += marked_.bytes;
    return true;
  }

 private:
  void markSlot(const CompressedRef& slot) {
    Object* object = readRacing(slot).get();
    const uintptr_t address = addressOf(object);
    // Subtracting 1 makes null the highest address.
    if (address - 1 >= reach_.followedBelow - 1 || marks_.test(address)) return;
    if constexpr (kShared) {
      if (!marks_.claim(address)) return;
    } else {
      marks_.set(address);
    }
    stack_.push(WorkItem(object));
  }

  void markSlots(SlotRun run) {
    for (size_t i = run.count; i-- > 0;) markSlot(run.first[i]);
  }
  void markRun(SlotRun whole) { markSlots(stack_.firstPieceOf(whole)); }

  void discover(Object* reference) {
    if (readRacing(marker_.referentOf(reference)).bits == 0) return;
    marker_.holdsWeakly(reference) ? findings_.discovered.push_back(reference)
                                   : markSlot(marker_.referentOf(reference));
  }

  void scan(Object* object) {
    Shape& shape = object->shape();
    // Read before writing, so that the shape's cache line stays shared among the workers.
    const std::atomic_ref isMarked(shape.instanceMarked);
    if (!isMarked.load(std::memory_order_relaxed) && marker_.scope().isGlobal) [[unlikely]] {
      isMarked.store(true, std::memory_order_relaxed);
      findings_.newShapes.push_back(&shape);
    }
    if (addressOf(object) < reach_.countedBelow) {
      const size_t bytes = heapSize(object);
      ++marked_.objects;
      marked_.bytes += bytes;
      if (regions_ != nullptr) regions_->addLive(addressOf(object), bytes);
    }
    if (!isArray(shape)) {
      const uint32_t* offsets = shape.referenceOffsets;
      for (uint32_t i = shape.referenceCount; i-- > 0;) markSlot(slotAt(object, offsets[i]));
    }
    if (shape.kind == ShapeKind::Instance) return;
    shape.kind == ShapeKind::Reference ? discover(object) : markRun(slotRunOf(object, shape));
  }

  bool scanCards() {
    const size_t cards = marker_.cards_.scanSome([&](Object* object, AddressRange range) {
      forStrongSlotsWithin(
          object, range, [&](const CompressedRef& slot) { markSlot(slot); }, [&](SlotRun run) { markSlots(run); });
      if (object->shape().kind == ShapeKind::Reference && range.contains(addressOf(&marker_.referentOf(object))))
        discover(object);
    });
    findings_.cards += cards;
    return cards != 0;
  }

  Marker& marker_;
  Findings& findings_;
  WorkStack::Cursor stack_;
  const ObjectBitmap& marks_;
  Reach reach_;
  Regions* regions_;
  hooks::ObjectVolume marked_{};
};

hooks::ObjectVolume Marker::mark(std::span<Space* const> spaces, const TraceScope& scope) {
  constexpr size_t kClearingStripeBytes = 16 * kMiB;
  for (const Space* space : spaces) {
    const Stripes stripes{space->extent(), kClearingStripeBytes};
    pool_.workers().forEach(stripes.count(), [&](size_t index) { marks_.clear(stripes[index]); });
  }
  return markMore({}, scope);
}

hooks::ObjectVolume Marker::markMore(std::span<const AddressRange> cards, const TraceScope& scope) {
  const int64_t start = port::monotonicNanos();
  cards_.add(cards);
  begin(scope);
  keepRoots();
  drainWithLoaders();
  return finishMarking(start);
}

hooks::ObjectVolume Marker::finishMarking(int64_t startNanos) {
  const hooks::WeakCounts weak = finish();
  hooks::Hooks::fire(hooks::MarkEnded{port::monotonicNanos() - startNanos, marked_, weak});
  unloadClasses();
  cardsScanned_ = 0;
  return std::exchange(marked_, {});
}

Object* Marker::keep(Object* object) {
  if (!marks_.test(addressOf(object))) {
    marks_.set(addressOf(object));
    WorkStack::Cursor(pool_.stack(0)).push(WorkItem(object));
  }
  return object;
}

Object* Marker::keepShared(Object* object, unsigned worker) {
  if (!marks_.test(addressOf(object)) && marks_.claim(addressOf(object)))
    WorkStack::Cursor(pool_.stack(worker)).push(WorkItem(object));
  return object;
}

void Marker::drain(std::vector<Object*>& discovered) {
  pool_.drain(*this, reach_.mostWorkers);
  WorkStack::Cursor stack(pool_.stack(0));
  for (Findings& findings : findings_) {
    marked_.objects += std::exchange(findings.marked.objects, 0);
    marked_.bytes += std::exchange(findings.marked.bytes, 0);
    cardsScanned_ += std::exchange(findings.cards, 0);
    discovered.insert(discovered.end(), findings.discovered.begin(), findings.discovered.end());
    findings.discovered.clear();
    for (const Shape* shape : findings.newShapes) noteFirstInstance(*shape);
    findings.newShapes.clear();
    for (const WorkItem item : findings.deferred) stack.push(item);
    findings.deferred.clear();
  }
}

Object* Marker::survivorOf(Object* object) const { return marks_.test(addressOf(object)) ? object : nullptr; }

bool Marker::runBatch(unsigned worker, bool shared) {
  if (isNarrow()) return shared ? Batch<true>(*this, worker).run<true>() : Batch<false>(*this, worker).run<true>();
  return shared ? Batch<true>(*this, worker).run<false>() : Batch<false>(*this, worker).run<false>();
}

}  // namespace gc
