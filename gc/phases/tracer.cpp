#include "gc/phases/tracer.h"

#include <utility>

#include "gc/access.h"
#include "gc/barrier.h"
#include "gc/phases/work_pool.h"
#include "hooks/hooks.h"
#include "port/time.h"

namespace gc {
namespace {

// The collector's own stores run no barrier, but the next scavenge must still find the slot.
void storeAndMarkCard(CompressedRef& slot, const Object* value) {
  slot = CompressedRef::of(value);
  if (!isOld(value)) dirtyCard(&slot);
}

// Visits the slots, but skips each group in which all refer to addresses below `lowest`. The client's large tables
// refer mostly to old objects, and the test of a group compiles to vector instructions.
template <typename Visitor>
void visitSlotsFrom(uintptr_t lowest, CompressedRef* first, size_t count, Visitor& visitor) {
  constexpr size_t kGroup = 32;
  const auto lowestBits = static_cast<uint32_t>(lowest >> referenceShift);
  for (; count >= kGroup; first += kGroup, count -= kGroup) {
    uint32_t any = 0;
    for (size_t i = 0; i < kGroup; ++i) any |= first[i].bits >= lowestBits ? ~0U : 0;
    for (size_t i = 0; any != 0 && i < kGroup; ++i) visitor.visit(first[i]);
  }
  for (size_t i = 0; i < count; ++i) visitor.visit(first[i]);
}

}  // namespace

// With kShared it serves one of several workers.
template <bool kShared>
class Tracer::RootKeeper final : public SlotVisitor {
 public:
  explicit RootKeeper(Tracer& tracer, unsigned worker = 0)
      : tracer_(tracer), lowest_(tracer.scope_.isGlobal ? 1 : youngStart), worker_(worker) {}

  void visit(Object*& slot) override {
    if (addressOf(slot) >= lowest_) slot = keep(slot);
  }
  void visit(CompressedRef& slot) override {
    if (addressOf(slot.get()) < lowest_) return;
    Object* kept = keep(slot.get());
    if (kept != slot.get()) slot = CompressedRef::of(kept);
  }
  void visitRange(CompressedRef* first, size_t count) override { visitSlotsFrom(lowest_, first, count, *this); }

  void visitParts(RootParts& parts, size_t count) override {
    WorkPool* pool = kShared ? nullptr : tracer_.poolForRoots();
    if (pool == nullptr || !pool->workers().isWorthSharing(count)) return SlotVisitor::visitParts(parts, count);
    pool->workers().forEachAsWorker(count, [&](size_t part, unsigned worker) {
      RootKeeper<true> keeper(tracer_, worker);
      parts.visit(part, keeper);
    });
    pool->gatherLeftovers();
  }

 private:
  Object* keep(Object* object) { return kShared ? tracer_.keepShared(object, worker_) : tracer_.keep(object); }

  Tracer& tracer_;
  uintptr_t lowest_;  // lower addresses, which always include null, are ignored
  unsigned worker_;
};

class Tracer::WeakRootSweeper final : public SlotVisitor {
 public:
  WeakRootSweeper(const Tracer& tracer, const TraceScope& scope, hooks::WeakCounts& counts)
      : tracer_(tracer), lowest_(scope.isGlobal ? 1 : youngStart), counts_(counts) {}

  void visit(Object*& slot) override {
    if (addressOf(slot) >= lowest_) slot = survivorOf(slot);
  }
  void visit(CompressedRef& slot) override {
    if (addressOf(slot.get()) >= lowest_) slot = CompressedRef::of(survivorOf(slot.get()));
  }
  void visitRange(CompressedRef* first, size_t count) override { visitSlotsFrom(lowest_, first, count, *this); }
  void beginWeakTable(WeakTable table) override {
    count_ = table == WeakTable::Strings ? &counts_.strings : &uncounted_;
  }

 private:
  Object* survivorOf(Object* object) {
    Object* survivor = tracer_.survivorOf(object);
    ++count_->candidates;
    if (survivor == nullptr) ++count_->cleared;
    return survivor;
  }

  const Tracer& tracer_;
  uintptr_t lowest_;
  hooks::WeakCounts& counts_;
  hooks::ClearedCount uncounted_{};
  hooks::ClearedCount* count_ = &uncounted_;
};

hooks::WeakCounts Tracer::trace(const TraceScope& scope) {
  begin(scope);
  keepRoots();
  drainWithLoaders();
  return finish();
}

void Tracer::begin(const TraceScope& scope) {
  scope_ = scope;
  counts_ = {.softAgeLimitSeconds = std::max<int64_t>(scope.softAgeLimitMillis, 0) / 1000,
             .softAgeMaxSeconds = scope.softAgeMaxMillis / 1000};
  layout_ = client_.referenceLayout();
  oldestSoftTimestampKept_ = INT64_MIN;
  if (scope.isGlobal) {
    oldestSoftTimestampKept_ =
        scope.softAgeLimitMillis < 0 ? INT64_MAX : client_.softClock() - scope.softAgeLimitMillis;
  }
}

RootSet Tracer::rootSet() const {
  return scope_.unloadsClasses ? RootSet::Unconditional : scope_.isGlobal ? RootSet::All : RootSet::Young;
}

void Tracer::keepRoots() {
  RootKeeper<false> keeper(*this);
  client_.visitRoots(keeper, rootSet());
}

// java.lang.ref requires this order: soft and weak references are cleared before finalization can resurrect their
// referents, and phantom references only afterwards.
bool Tracer::clearAndResurrect() {
  clearUnreached(ReferenceStrength::Soft, counts_.soft);
  clearUnreached(ReferenceStrength::Weak, counts_.weak);
  return resurrectFinalizable(counts_.finalizable);
}

hooks::WeakCounts Tracer::finish() {
  // A resurrected object may lead to more references, hence the loop.
  while (clearAndResurrect()) drainWithLoaders();
  clearUnreached(ReferenceStrength::Phantom, counts_.phantom);

  WeakRootSweeper sweeper(*this, scope_, counts_);
  client_.visitWeakRoots(sweeper, rootSet());
  return counts_;
}

void Tracer::forgetFindings() {
  discovered_.clear();
  newShapes_.clear();
}

void Tracer::unloadClasses() {
  if (!scope_.unloadsClasses) return;
  const int64_t start = port::monotonicNanos();
  const Client::Unloaded unloaded = client_.unloadClasses();
  hooks::Hooks::fire(hooks::ClassUnloadingEnded{port::monotonicNanos() - start, unloaded.loaderCandidates,
                                                unloaded.loaders, unloaded.classes});
}

bool Tracer::holdsWeakly(Object* reference) const {
  switch (reference->shape().strength) {
    case ReferenceStrength::Strong:
      return false;
    case ReferenceStrength::Soft:
      return __atomic_load_n(&reference->at<int64_t>(layout_.softTimestampOffset), __ATOMIC_RELAXED) <
             oldestSoftTimestampKept_;
    case ReferenceStrength::Final:
      return slotAt(reference, layout_.inactiveOffset).bits == 0;
    default:
      return true;
  }
}

bool Tracer::isLive(const Object* object) const {
  return object != nullptr && survivorOf(const_cast<Object*>(object)) != nullptr;
}

// Reaches a fixed point: a live object keeps its class's loader alive, and that loader's roots keep more objects alive.
void Tracer::drainWithLoaders() {
  RootKeeper<false> keeper(*this);
  do {
    drain(discovered_);
    while (scope_.unloadsClasses && !newShapes_.empty()) {
      for (const Shape* shape : std::exchange(newShapes_, {})) client_.visitRootsOf(*shape, keeper);
      drain(discovered_);
    }
    newShapes_.clear();
  } while (scope_.unloadsClasses && client_.visitConditionalRoots(keeper, *this));
}

std::vector<Object*> Tracer::takeUnreached(ReferenceStrength strength, hooks::ClearedCount& count) {
  std::vector<Object*> unreached;
  std::erase_if(discovered_, [&](Object* reference) {
    if (reference->shape().strength != strength) return false;
    CompressedRef& referent = referentOf(reference);
    if (referent.bits == 0) return true;
    ++count.candidates;
    Object* survivor = survivorOf(referent.get());
    if (survivor == nullptr) {
      unreached.push_back(reference);
    } else if (survivor != referent.get() || !isOld(survivor)) {
      // A pinned referent has not moved, but the reference may have been promoted, and then needs a dirty card.
      storeAndMarkCard(referent, survivor);
    }
    return true;
  });
  return unreached;
}

void Tracer::clearUnreached(ReferenceStrength strength, hooks::ClearedCount& count) {
  for (Object* reference : takeUnreached(strength, count)) {
    if (std::exchange(referentOf(reference), {}).bits != 0) addToPendingList(reference, count);
  }
}

// Keeps each unreachable object that has a finalizer, since the finalizer has yet to run (JLS 12.6). True if there was
// one.
bool Tracer::resurrectFinalizable(hooks::ClearedCount& count) {
  const std::vector<Object*> unreached = takeUnreached(ReferenceStrength::Final, count);
  for (Object* reference : unreached) {
    if (!holdsWeakly(reference)) continue;  // it was listed twice
    storeAndMarkCard(referentOf(reference), keep(referentOf(reference).get()));
    storeAndMarkCard(slotAt(reference, layout_.inactiveOffset), reference);
    addToPendingList(reference, count);
  }
  return !unreached.empty();
}

void Tracer::addToPendingList(Object* reference, hooks::ClearedCount& count) {
  ++count.cleared;
  Object*& head = client_.pendingReferences();
  storeAndMarkCard(slotAt(reference, layout_.linkOffset), head);
  head = reference;
}

}  // namespace gc
