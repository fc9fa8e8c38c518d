// Reference counting, with a barrier of its own. docs/gc-kit.md walks through it.
//
// Counting each store would be slow, so this is the deferred, coalescing form (Deutsch and Bobrow; Levanoni and
// Petrank):
//
// - Counts change only in pauses. A pause counts the roots too, and the next one takes those counts back.
// - The barrier logs the old value of a slot at its first store since the last pause. The pause counts what the slot
//   holds then, and takes a count from the old value. Values in between are never counted.
// - A new object has a count of 0, and needs no barrier. Its first count brings it to life, and counts all its slots.
//
// Counts cannot free cycles, a full count stays full, and referents and class loaders count as strong. The global
// collection of MarkSweep deals with all of these, and then the counts are made afresh.
#include <bit>

#include "gc/policies/mark_sweep.h"
#include "gc/policies/policies.h"

namespace gc {
namespace {

// The count is kept in the bits of the header in which gencon keeps an object's age.
constexpr unsigned kCountShift = std::countr_zero(kAgeMask);
constexpr unsigned kFullCount = kAgeMask >> kCountShift;

unsigned countOf(const Object* object) {
  return (__atomic_load_n(&object->flags, __ATOMIC_RELAXED) & kAgeMask) >> kCountShift;
}
void setCount(Object* object, unsigned count) { object->flags = (object->flags & ~kAgeMask) | count << kCountShift; }

// The slots that have been written since the last pause, with what each held then.
class StoreLog {
 public:
  struct Entry {
    CompressedRef* slot;
    Object* oldValue;
  };

  explicit StoreLog(size_t heapBytes) : isLogged_(heapBytes / sizeof(CompressedRef) / CHAR_BIT) {}

  // The slot is read before its bit is set. So if this thread is the one that sets the bit, no other has stored yet.
  void add(CompressedRef* slot) {
    const auto [byte, bit] = bitOf(slot);
    if ((byte.load(std::memory_order_acquire) & bit) != 0) return;
    Object* oldValue = readRacing(*slot).get();
    if ((byte.fetch_or(bit) & bit) != 0) return;
    const port::LockGuard guard(lock_);
    entries_.push_back({slot, oldValue});
  }

  std::vector<Entry> take() {
    lock_.assertWorldIsStopped();
    for (const Entry& entry : entries_) bitOf(entry.slot).first.store(0, std::memory_order_relaxed);
    return std::exchange(entries_, {});
  }

 private:
  [[nodiscard]] std::pair<std::atomic_ref<uint8_t>, uint8_t> bitOf(const CompressedRef* slot) const {
    const size_t index = (addressOf(slot) - heapRange().start) / sizeof(CompressedRef);
    return {std::atomic_ref(isLogged_[index / CHAR_BIT]), 1 << index % CHAR_BIT};
  }

  SideTable<uint8_t> isLogged_;
  port::SpinLock lock_{port::LockRank::GcBarrier};
  std::vector<Entry> entries_ VM_GUARDED_BY(lock_);
};

// A barrier is a plain function, so it finds the log here.
StoreLog* storeLog = nullptr;

void logFirstStore(Object* holder, CompressedRef* slot, Object* /*value*/) {
  if (holder != nullptr && countOf(holder) != 0) storeLog->add(slot);
}

// A store of null drops a reference too, so only that omission is not allowed. The larger operations keep their
// defaults, which run this barrier for each slot, except that a clone is new and needs none.
constexpr Barriers kRefCountBarriers{
    .beforeStore = {BarrierKind::Call,
                    logFirstStore,
                    {.forNewHolder = true, .whenRepeated = true, .withItsAccess = true}},
    .afterStore = kNoBarriers.afterStore,
    .onLoad = kNoBarriers.onLoad,
    .onReferent = kNoBarriers.onReferent,
    .clone = kNoBarriers.clone,
};

class RefCount final : public GenerationalMarkSweep {
 public:
  // The space can pass -Xmx a little, for Heap::allocateBeyondLimit.
  RefCount(const Settings& chosen, Client& client)
      : GenerationalMarkSweep(chosen, client, kRefCountBarriers), log_(chosen.maxBytes + 1024 * kMiB) {
    storeLog = &log_;
  }

  void treatAsNew(Object& object) override {
    if (countOf(&object) != 0) forEachSlot(&object, referentOffset_, [&](CompressedRef& slot) { log_.add(&slot); });
  }

 private:
  // A snapshot's objects come without counts.
  bool collectNursery() override { return hasCounts_ && GenerationalMarkSweep::collectNursery(); }

  // All the increments come first, so that no count reaches 0 on its way to a higher value.
  void collectNewObjects() override {
    const int64_t start = port::monotonicNanos();
    referentOffset_ = client().referenceLayout().referentOffset;
    const std::vector<StoreLog::Entry> stores = log_.take();
    const std::vector<Object*> oldRoots = std::exchange(roots_, {});
    UpdatingVisitor listRoot([&](Object* root) { return roots_.emplace_back(root); });
    client().visitRoots(listRoot, RootSet::All);

    for (Object* root : roots_) increment(root);
    for (const StoreLog::Entry& store : stores) increment(store.slot->get());
    const hooks::ObjectVolume born = drain([&](Object* child) { increment(child); });
    const int64_t middle = port::monotonicNanos();
    hooks::Hooks::fire(hooks::PhaseEnded{"increment", middle - start, born});

    for (Object* root : oldRoots) decrement(root);
    for (const StoreLog::Entry& store : stores) decrement(store.oldValue);
    const hooks::ObjectVolume dead = drain([&](Object* child) { decrement(child); });
    UpdatingVisitor dropDead([](Object* object) { return countOf(object) == 0 ? nullptr : object; });
    client().visitWeakRoots(dropDead, RootSet::All);
    hooks::Hooks::fire(hooks::PhaseEnded{"decrement", port::monotonicNanos() - middle, dead});
  }

  void increment(Object* object) {
    if (object == nullptr || countOf(object) == kFullCount) return;
    setCount(object, countOf(object) + 1);
    if (countOf(object) != 1) return;
    space().note(addressOf(object), heapSize(object));
    changed_.push_back(object);
  }

  void decrement(Object* object) {
    if (object == nullptr || countOf(object) == kFullCount) return;
    if (countOf(object) == 0)
      port::fatal("the count of {:#x} is too low: a write barrier is missing", addressOf(object));
    setCount(object, countOf(object) - 1);
    if (countOf(object) != 0) return;
    bitmap().reset(addressOf(object));
    changed_.push_back(object);
  }

  // Visits what each object refers to that has come to life, or has died. Returns the volume of those objects.
  template <typename Visit>
  hooks::ObjectVolume drain(Visit visit) {
    hooks::ObjectVolume volume{};
    while (!changed_.empty()) {
      Object* object = changed_.back();
      changed_.pop_back();
      volume = {volume.objects + 1, volume.bytes + heapSize(object)};
      forEachSlot(object, referentOffset_, [&](const CompressedRef& slot) { visit(slot.get()); });
    }
    return volume;
  }

  // The tracing has freed and moved objects without regard to counts, so every survivor starts again as a new object.
  void collectGlobally(CollectionReason reason, const Request& request) override {
    GenerationalMarkSweep::collectGlobally(reason, request);
    bitmap().forEachObject(space().extent(), [](Object* object) { setCount(object, 0); });
    bitmap().clear(space().extent());
    log_.take();
    roots_.clear();
    collectNewObjects();
    hasCounts_ = true;
  }

  StoreLog log_;
  std::vector<Object*> roots_;    // as of the last pause; each holds a count
  std::vector<Object*> changed_;  // objects whose counts have left or reached 0, and whose slots are yet to be visited
  uint32_t referentOffset_ = 0;
  bool hasCounts_ = false;
};

}  // namespace

std::unique_ptr<Heap> createRefCount(const Settings& settings, Client& client) {
  return std::make_unique<RefCount>(settings, client);
}

}  // namespace gc
