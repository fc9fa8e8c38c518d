// The default policy, a generational collector: a copying nursery above an old generation (tenure), with a card-marking
// barrier. The two share -Xmx. The nursery shrinks as live data grows, so live data can fill nearly the whole heap.
#include "gc/phases/scavenger.h"
#include "gc/policies/nursery_tuning.h"
#include "gc/policies/old_generation.h"
#include "gc/policies/policies.h"
#include "gc/spaces/prefaulter.h"

namespace gc {
namespace {

using hooks::Hooks;

// An object larger than the nursery divided by the first number is allocated in tenure. The other two are multiples of
// what one scavenge is expected to promote: to touch in advance, and to leave free after a global collection.
constexpr size_t kNurseryPerLargestObject = 4;
constexpr size_t kPromotionsToPrefault = 2;
constexpr size_t kPromotionsToLeaveRoomFor = 3;
constexpr uint64_t kScavengesPerForcedFailure = 3;

uintptr_t nurseryStartFor(size_t maxNurseryBytes) {
  // The nursery stops short of the end of the heap's range, because a compressed reference cannot hold that address.
  return port::kHeapRange.end - port::kHugePageSize - Nursery::reservationFor(maxNurseryBytes);
}

class Gencon final : public Policy {
 public:
  Gencon(const Settings& chosen, Client& client, const Barriers& barriers)
      : Policy(chosen, client, barriers),
        nursery_(nurseryStartFor(chosen.maxNurseryBytes), chosen.maxNurseryBytes, bitmap()),
        old_({port::kHeapRange.start, nurseryStartFor(chosen.maxNurseryBytes)},
             chosen.initialBytes - chosen.initialNurseryBytes, settings(), client, pool(), bitmap(), true),
        scavenger_(client, pool(), nursery_, old_.space()),
        tuner_(chosen) {
    youngStart = nurseryStartFor(chosen.maxNurseryBytes);
    nursery_.setCapacity(chosen.initialNurseryBytes);
    addSpace(old_.space());
    addSpace(nursery_.eden());
    addSpace(nursery_.occupiedSurvivor());
    addSpace(nursery_.emptySurvivor());
  }

  TenureSpace* tenureSpace() override { return &old_.space(); }

 private:
  [[nodiscard]] bool readsCards() const override { return true; }

  [[nodiscard]] bool suitsNursery(const Request& request) const {
    return request.isForBuffer() ||
           (!request.isTenured && request.bytes <= nursery_.capacity() / kNurseryPerLargestObject);
  }

  [[nodiscard]] bool belongsInNursery(const Request& request) const override {
    return suitsNursery(request) && request.bytes <= edenRoom_.load(std::memory_order_relaxed);
  }

  Block take(const Request& request) override {
    if (belongsInNursery(request)) return nursery_.eden().take(request.bytes, request.preferredBytes);
    // Pinned arrays have left eden no room for this request. Pins are brief, so eden is tried again once as many bytes
    // have been diverted to tenure as eden holds.
    if (suitsNursery(request) && (divertedBytes_ += request.bytes) > nursery_.eden().capacity())
      edenRoom_.store(SIZE_MAX, std::memory_order_relaxed);
    return old_.space().takeObject(request.bytes);
  }

  Block takeBeyondLimit(size_t bytes) override { return old_.space().takeObject(bytes, SIZE_MAX); }

  // Pinned arrays may fragment eden or nearly fill it. A request that does not fit there even after a scavenge goes to
  // tenure, and so does every request if the arrays take over three quarters of eden.
  void measureEdenRoom() {
    const BumpSpace& eden = nursery_.eden();
    divertedBytes_ = 0;
    const bool isBlocked = eden.used() > eden.capacity() - eden.capacity() / 4;
    edenRoom_.store(eden.leftovers().empty() ? SIZE_MAX
                    : isBlocked              ? 0
                                             : eden.largestRoom(),
                    std::memory_order_relaxed);
  }

  bool collectNursery() override {
    if (tenureIsFull_ || old_.space().free() < expectedPromotion_)
      return escalate("insufficient remaining tenure space");
    if (shouldReuseTenure()) return escalate("reuse tenure before touching more memory");
    if (!scavenge()) return escalate("previous scavenge aborted");
    return true;
  }

  // A large -Xms leaves tenure far more room than its live data needs. Collecting it now and then costs less than
  // touching all that memory for the first time, and keeps the process small.
  [[nodiscard]] bool shouldReuseTenure() const {
    constexpr size_t kLeastGrowth = 96 * kMiB;
    constexpr size_t kGrowthPerLiveByte = 3;
    const size_t live = old_.liveBytes();
    return old_.space().freeList().bytes() < expectedPromotion_ &&
           old_.space().used() > live + std::max(kGrowthPerLiveByte * live, kLeastGrowth);
  }

  bool escalate(const char* reason) {
    tenureIsFull_ = true;
    Hooks::fire(hooks::ScavengeEscalated{reason});
    return false;
  }

  // False if promotion overflowed the heap's limit, or if a test has forced a failure.
  bool scavenge() {
    const Cycle cycle(*this, hooks::CycleKind::Scavenge);
    TenureSpace& tenure = old_.space();
    const size_t edenBytes = nursery_.eden().used();
    const bool mustFail = settings().failScavenges && ++scavengesTried_ % kScavengesPerForcedFailure == 0;
    const size_t limit = settings().maxBytes - nursery_.capacity();
    ScavengeResult result =
        mustFail ? scavenger_.scavenge(0, 0, pins()) : scavenger_.scavenge(tuner_.tenureAge(), limit, pins());
    nursery_.flip(pins(), settings().poisonEvacuated);

    hooks::ScavengeEnded& report = result.report;
    report.edenPercent = nursery_.eden().capacity() * 100 / std::max<size_t>(nursery_.capacity(), 1);
    report.tenureGrowth = subtractOrZero(port::alignUp(tenure.extent().size(), port::kPageSize), tenure.capacity());
    if (report.tenureGrowth != 0) {
      tenure.setCapacity(tenure.capacity() + report.tenureGrowth);
      tenureIsFull_ = true;
    }
    Hooks::fire(report);
    if (mustFail || report.tenureOverflow.objects != 0) return false;

    expectedPromotion_ = (expectedPromotion_ + report.promoted.bytes) / 2;
    tuner_.observeAges(result, nursery_.survivorCapacity());
    if (edenBytes > nursery_.eden().capacity() / 2) adaptNurserySize(result);
    measureEdenRoom();
    prepareForPromotion();
    return true;
  }

  void adaptNurserySize(const ScavengeResult& result) {
    const size_t wantedBefore = tuner_.wantedBytes();
    tuner_.observeCost(result, port::monotonicNanos());
    if (tuner_.wantedBytes() == wantedBefore) return;
    TenureSpace& tenure = old_.space();
    const size_t capacity = nursery_.capacity();
    const size_t bytes = std::min(tuner_.wantedBytes(), std::max(capacity, nurseryRoomBeside(tenure.extent().size())));
    resize(nursery_, bytes, true,
           bytes > capacity ? "excessive time being spent scavenging" : "insufficient time being spent scavenging");
    const size_t tenureLimit = settings().maxBytes - nursery_.capacity();
    if (tenure.capacity() > tenureLimit) resize(tenure, tenureLimit, false, "make room for the nursery");
  }

  void prepareForPromotion() {
    constexpr size_t kLeastPromotionToPrepare = 128 * kKiB;
    if (settings().threads == 1 || expectedPromotion_ < kLeastPromotionToPrepare) return;
    TenureSpace& tenure = old_.space();
    prefaulter_.request(
        tenure.commitAhead(subtractOrZero(kPromotionsToPrefault * expectedPromotion_, tenure.freeList().bytes())));
  }

  // The largest nursery that fits beside a tenure of this size. It gets half of the free memory, so that tenure has
  // room even if everything in the nursery is promoted.
  [[nodiscard]] size_t nurseryRoomBeside(size_t tenureBytes) const {
    const size_t above = subtractOrZero(settings().maxBytes, tenureBytes);
    return std::min(above, (above + old_.space().freeList().bytes()) / 2);
  }

  void collectGlobally(CollectionReason reason, const Request& request) override {
    prefaulter_.request({});
    old_.markAndSweep(spaces(), globalScope(reason));
    emptyNursery();

    // A large object may not fit in the nursery that this collection leaves, so room is made for it in tenure.
    const size_t max = settings().maxBytes;
    const OldGeneration::Goal goal{.reason = reason,
                                   .wasFull = std::exchange(tenureIsFull_, false) || request.bytes != 0,
                                   .objectBytes = request.isForBuffer() ? 0 : request.bytes,
                                   .spareBytes = kPromotionsToLeaveRoomFor * expectedPromotion_};
    const size_t limit = max - std::min(nursery_.capacity(), subtractOrZero(max, old_.liveBytes()) / 4);
    // Compaction cleans every card, but old slots may still refer to pinned arrays that were left in the nursery.
    if (old_.compactIfNeeded(goal, limit, pins()) && nursery_.used() != 0) old_.space().dirtyUsedCards();

    const size_t nurseryBytes = std::min(tuner_.wantedBytes(), nurseryRoomBeside(old_.neededBytes(goal)));
    resize(
        nursery_, nurseryBytes, true,
        nurseryBytes > nursery_.capacity() ? "excess free space following gc" : "insufficient free space following gc");
    measureEdenRoom();
    old_.resize(goal, max - nursery_.capacity());
    expectedPromotion_ = std::min(expectedPromotion_, old_.space().free() / 2);
    tuner_.observeGlobalCollection(port::monotonicNanos());
  }

  // A scavenge with a tenure age of 0, which promotes every live object that is not pinned.
  void emptyNursery() {
    scavenger_.forgetTenureBuffers();
    const ScavengeResult result = scavenger_.scavenge(0, old_.space().reserved().size(), pins());
    scavenger_.forgetTenureBuffers();
    nursery_.flip(pins(), settings().poisonEvacuated);
    Hooks::fire(hooks::NurseryEmptied{result.report.nanos, result.report.promoted});
  }

  [[nodiscard]] hooks::HeapOccupancy occupancy() const override {
    return {.nurseryUsed = nursery_.used(),
            .nurseryFree = nursery_.free(),
            .nurseryTotal = nursery_.capacity(),
            .survivorTotal = nursery_.survivorCapacity(),
            .tenureUsed = old_.space().used(),
            .tenureTotal = old_.space().capacity()};
  }

  Nursery nursery_;
  OldGeneration old_;
  Scavenger scavenger_;
  NurseryTuner tuner_;
  Prefaulter prefaulter_;
  std::atomic<size_t> edenRoom_ = SIZE_MAX;  // the largest request that eden could meet after the last collection
  std::atomic<size_t> divertedBytes_ = 0;    // sent to tenure since then, because eden had no room
  size_t expectedPromotion_ = 0;             // bytes per scavenge, as a moving average
  bool tenureIsFull_ = false;
  uint64_t scavengesTried_ = 0;
};

}  // namespace

size_t genconOverheadBytes(size_t maxNurseryBytes) {
  return port::kHeapRange.end - nurseryStartFor(maxNurseryBytes) + 2 * maxNurseryBytes;
}

std::unique_ptr<Heap> createGencon(const Settings& settings, Client& client) {
  return createGenconWith(kCardBarriers, settings, client);
}

std::unique_ptr<Heap> createGenconWith(const Barriers& barriers, const Settings& settings, Client& client) {
  return std::make_unique<Gencon>(settings, client, barriers);
}

}  // namespace gc
