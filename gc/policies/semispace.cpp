// The worked example of docs/gc.md: a whole collector in one file, using Cheney's algorithm. Objects are allocated in
// one space. When it is full, the live ones are copied breadth first to the other, and the two swap roles. -Xmx bounds
// each.
#include "gc/policies/policies.h"
#include "gc/policies/policy.h"
#include "gc/spaces/bump_space.h"

namespace gc {
namespace {

// Supplies the three operations that a Tracer leaves to its collector. The Tracer handles roots, references,
// finalizers, weak tables and class loaders.
class Copier final : public Tracer {
 public:
  Copier(Client& client, BumpSpace& from, BumpSpace& to)
      : Tracer(client), from_(from), to_(to), scanned_(to.extent().start), copiesEnd_(scanned_) {}

  [[nodiscard]] hooks::ObjectVolume copied() const { return {objects_, to_.used()}; }

 private:
  [[nodiscard]] Object* survivorOf(Object* object) const override {
    if (!from_.reserved().contains(addressOf(object))) return object;
    return isForwarded(headerOf(object)) ? forwardeeIn(headerOf(object)).get() : nullptr;
  }

  Object* keep(Object* object) override {
    if (Object* survivor = survivorOf(object)) return survivor;
    const size_t bytes = sizeAfterMove(object);
    const Block block = to_.take(bytes, bytes);
    if (!block) port::exhausted("the system has no memory for the objects that survive a collection");
    Object* copy = moveObject(object, block.start);
    headerOf(object) = forwardingTo(CompressedRef::of(copy));
    copiesEnd_ = block.end;
    ++objects_;
    return copy;
  }

  // The copies that have not been scanned yet are the work list.
  void drain(std::vector<Object*>& discovered) override {
    while (scanned_ < copiesEnd_) {
      Object* object = objectAt(to_.skipGap(scanned_));
      scanned_ = addressOf(object) + heapSize(object);
      if (!std::exchange(object->shape().instanceMarked, true)) noteFirstInstance(object->shape());
      forEachStrongSlot(object, [&](CompressedRef& slot) { update(slot); });
      if (object->shape().kind != ShapeKind::Reference || referentOf(object).bits == 0) continue;
      holdsWeakly(object) ? discovered.push_back(object) : update(referentOf(object));
    }
  }

  void update(CompressedRef& slot) {
    if (slot.bits != 0) slot = CompressedRef::of(keep(slot.get()));
  }

  BumpSpace& from_;
  BumpSpace& to_;
  uintptr_t scanned_;
  uintptr_t copiesEnd_;
  uint64_t objects_ = 0;
};

uintptr_t middleOfHeap() { return heapRange().start + heapRange().size() / 2; }

class Semispace final : public Policy {
 public:
  Semispace(const Settings& chosen, Client& client)
      : Policy(chosen, client, kNoBarriers),
        low_("low semispace", {heapRange().start, middleOfHeap()}, 0, bitmap()),
        high_("high semispace", {middleOfHeap(), heapRange().end}, 0, bitmap()) {
    youngStart = heapRange().start;  // every object moves at every collection
    low_.setCapacity(chosen.initialBytes);
    addSpace(low_);
    addSpace(high_);
  }

 private:
  Block take(const Request& request) override { return current_->take(request.bytes, request.preferredBytes); }
  Block takeBeyondLimit(size_t bytes) override { return current_->takeBeyondCapacity(bytes); }

  void collectGlobally(CollectionReason reason, const Request& request) override {
    BumpSpace& from = *current_;
    BumpSpace& to = current_ == &low_ ? high_ : low_;
    to.setCapacity(to.reserved().size());  // hashed objects grow as they move
    copy(from, to, globalScope(reason));
    current_ = &to;
    from.reset(pins(), settings().poisonEvacuated);
    renewYoungHashes();

    to.setCapacity(from.capacity());
    const size_t wanted = capacityFor(to.used(), request.bytes);
    if (wanted > to.capacity()) resize(to, wanted, false, "insufficient free space following gc");
    if (wanted < to.capacity() / 2) resize(to, wanted, false, "excess free space following gc");
    // An array that was pinned in this space can leave the room in pieces that are all too small.
    if (to.largestRoom() < request.bytes && !to.leftovers().empty())
      resize(to, capacityFor(to.used(), to.extent().size() + request.bytes), false, "satisfy allocation request");
    // The empty space keeps its memory for next time only if both together stay within -Xmx.
    from.setCapacity(std::min(to.capacity(), subtractOrZero(settings().maxBytes, to.capacity())));
  }

  void copy(BumpSpace& from, BumpSpace& to, const TraceScope& scope) {
    const int64_t start = port::monotonicNanos();
    SelfForwarding staying;
    staying.add(pins().within(from.extent()));
    Copier copier(client(), from, to);
    const hooks::WeakCounts weak = copier.trace(scope);
    hooks::Hooks::fire(hooks::MarkEnded{port::monotonicNanos() - start, copier.copied(), weak});
    copier.unloadClasses();
  }

  // Three times the live data: with two thirds of the space free, each byte allocated costs half a byte of copying.
  [[nodiscard]] size_t capacityFor(size_t liveBytes, size_t requestedBytes) const {
    const size_t wanted = port::alignUp(3 * liveBytes + requestedBytes, kMiB);
    return std::clamp(wanted, settings().initialBytes, settings().maxBytes);
  }

  [[nodiscard]] hooks::HeapOccupancy occupancy() const override {
    return {.tenureUsed = low_.used() + high_.used(), .tenureTotal = current_->capacity()};
  }

  BumpSpace low_;
  BumpSpace high_;
  BumpSpace* current_ = &low_;
};

}  // namespace

std::unique_ptr<Heap> createSemispace(const Settings& settings, Client& client) {
  return std::make_unique<Semispace>(settings, client);
}

}  // namespace gc
