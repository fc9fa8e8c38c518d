// The default policy, a generational collector: a copying nursery above an old generation (tenure), with a card-marking
// barrier. The two share -Xmx. The nursery shrinks as live data grows, so live data can fill nearly the whole heap.
// A tenure that is too large to collect within the pause goal is collected beside the program.
#include "gc/phases/scavenger.h"
#include "gc/policies/concurrent_collector.h"
#include "gc/policies/nursery_tuning.h"
#include "gc/policies/old_generation.h"
#include "gc/policies/policies.h"
#include "gc/policies/scavenge_pages.h"

namespace gc {
namespace {

using hooks::Hooks;

// An object larger than the nursery divided by this is allocated in tenure.
constexpr size_t kNurseryPerLargestObject = 4;
// This many times what one scavenge is expected to promote is swept in advance.
constexpr size_t kPromotionsToSweepFor = 2;
constexpr uint64_t kScavengesPerForcedFailure = 3;

// The nursery stops short of the end of the heap's range, because a compressed reference cannot hold that address.
size_t addressesAboveTenure(size_t maxNurseryBytes) {
  return Nursery::reservationFor(maxNurseryBytes) + port::kHugePageSize;
}

uintptr_t nurseryStartFor(size_t maxNurseryBytes) { return heapRange().end - addressesAboveTenure(maxNurseryBytes); }

class Gencon final : public Policy, private YoungGeneration {
 public:
  Gencon(const Settings& chosen, Client& client, const Barriers& barriers)
      : Policy(chosen, client, barriers),
        nursery_(nurseryStartFor(chosen.maxNurseryBytes), chosen.maxNurseryBytes, bitmap()),
        old_({heapRange().start, nurseryStartFor(chosen.maxNurseryBytes)},
             chosen.initialBytes - chosen.initialNurseryBytes, settings(), client, pool(), bitmap(), true),
        scavenger_(client, pool(), nursery_, old_.space()),
        tuner_(chosen),
        concurrent_(*this, old_, *this) {
    youngStart = nurseryStartFor(chosen.maxNurseryBytes);
    nursery_.setCapacity(chosen.initialNurseryBytes);
    addSpace(old_.space());
    addSpace(nursery_.eden());
    addSpace(nursery_.occupiedSurvivor());
    addSpace(nursery_.emptySurvivor());
  }

 private:
  [[nodiscard]] bool isYoung(const Object* object) const override { return !isOld(object); }

  [[nodiscard]] bool suitsNursery(const Request& request) const {
    return request.isForBuffer() ||
           (!request.isTenured && request.bytes <= nursery_.capacity() / kNurseryPerLargestObject);
  }

  [[nodiscard]] bool belongsInNursery(const Request& request) const override {
    return suitsNursery(request) && request.bytes <= edenRoom_.load(std::memory_order_relaxed);
  }

  // While cards are being cleaned for a scavenge, eden may pass its capacity, so that other threads need not wait.
  // Threads that allocate little, and so ask for small buffers, may go further. That also leaves the cleaning to
  // others.
  [[nodiscard]] size_t overdraftFor(const Request& request) const {
    constexpr size_t kEdenPerOverdraft = 4;
    constexpr size_t kSmallBufferBytes = 16 * kKiB;
    const CardCleaner& cleaner = concurrent_.cleaner();
    return (cleaner.isCleaning() ? nursery_.edenCapacity() / kEdenPerOverdraft : 0) +
           (cleaner.hasCleanedLastTime() && request.preferredBytes <= kSmallBufferBytes ? kMiB : 0);
  }

  Block take(const Request& request) override {
    if (belongsInNursery(request))
      return nursery_.eden().take(request.bytes, request.preferredBytes, overdraftFor(request));
    // Pinned arrays have left eden no room for this request. Pins are brief, so eden is tried again once as many bytes
    // have been diverted to tenure as eden holds.
    if (suitsNursery(request) && (divertedBytes_ += request.bytes) > nursery_.eden().capacity())
      edenRoom_.store(SIZE_MAX, std::memory_order_relaxed);
    return old_.space().takeObject(request.bytes, tenureLimit());
  }

  // How far tenure may grow before the world must stop.
  [[nodiscard]] size_t tenureLimit() const {
    return std::max(old_.space().capacity(), concurrent_.isInCharge() ? tenureCeiling() : 0);
  }

  void beforeTaking(Mutator& mutator, const Request& request) override {
    concurrent_.beforeTaking(mutator, request.preferredBytes, !belongsInNursery(request));
  }
  void afterPause() override {
    if (settings().threads > 1) pages_.startTouching(tenureLimit());
    concurrent_.startThreadIfNeeded();
  }
  void beforeFullStop(const char* why) override { concurrent_.beforeFullStop(why); }
  bool collectConcurrently(Mutator& mutator, CollectionReason reason) override {
    return concurrent_.collect(mutator, reason);
  }
  void prepareScavenge(const Turn& turn) override { concurrent_.prepareScavenge(turn); }
  bool throttle(Mutator& mutator) override { return concurrent_.throttle(mutator); }
  void afterDetaching(Mutator& mutator) override { concurrent_.afterDetaching(mutator); }

  [[nodiscard]] bool isOverHalfFull() const override { return nursery_.free() < nursery_.edenCapacity() / 2; }
  [[nodiscard]] size_t expectedPromotion() const override { return expectedPromotion_; }
  [[nodiscard]] size_t tenureCeiling() const override { return settings().maxBytes - nursery_.capacity(); }
  void forgetTenureBuffers() override { scavenger_.forgetTenureBuffers(); }
  void shrink() override {
    pages_.cancel();
    tuner_.observeIdleness();
    resize(nursery_, std::min(tuner_.wantedBytes(), nursery_.capacity()), true,
           "insufficient time being spent scavenging");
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
    TenureSpace& tenure = old_.space();
    if (concurrent_.isInCharge()) {
      tenureIsFull_ = false;
      tenure.sweepAhead(kPromotionsToSweepFor * expectedPromotion_, tenureCeiling());
    } else if (tenure.freeList().bytes() < expectedPromotion_ && tenure.used() > old_.bytesWorthReusing()) {
      return escalate("reuse tenure before touching more memory");
    }
    if (tenureIsFull_ || tenure.used() + expectedPromotion_ > tenureLimit())
      return escalate("insufficient remaining tenure space");
    if (!scavenge()) return escalate("previous scavenge aborted");
    return true;
  }

  bool escalate(const char* reason) {
    tenureIsFull_ = true;
    Hooks::fire(hooks::ScavengeEscalated{reason});
    return false;
  }

  // False if promotion overflowed the heap's limit, or if a test has forced a failure.
  bool scavenge() {
    const Cycle cycle(*this, hooks::CycleKind::Scavenge);
    const size_t edenBytes = nursery_.eden().used();
    const size_t edenCapacity = nursery_.edenCapacity();
    const bool mustFail = settings().failScavenges && ++scavengesTried_ % kScavengesPerForcedFailure == 0;
    ScavengeResult result =
        mustFail ? scavenger_.scavenge(0, 0, pins()) : scavenger_.scavenge(tuner_.tenureAge(), tenureCeiling(), pins());
    nursery_.flip(pins(), settings().poisonEvacuated);

    hooks::ScavengeEnded& report = result.report;
    report.edenPercent = nursery_.eden().capacity() * 100 / std::max<size_t>(nursery_.capacity(), 1);
    report.tenureGrowth = growTenureToExtent();
    tenureIsFull_ = report.tenureGrowth != 0 && !concurrent_.isInCharge();
    Hooks::fire(report);
    if (mustFail || report.tenureOverflow.objects != 0) return false;

    expectedPromotion_ = (expectedPromotion_ + report.promoted.bytes) / 2;
    tuner_.observeAges(result, nursery_.survivorCapacity());
    if (edenBytes > edenCapacity / 2) {
      tuner_.observeCost(result, edenBytes, port::monotonicNanos());
      fitNursery(old_.space().extent().size(), Fit::Loose);
    }
    measureEdenRoom();
    concurrent_.afterScavenge(result);
    pages_.expectMoreLike(report, std::max(edenBytes, edenCapacity / 2), expectedPromotion_, tuner_.tenureAge());
    return true;
  }

  size_t growTenureToExtent() {
    TenureSpace& tenure = old_.space();
    const size_t growth = subtractOrZero(port::alignUp(tenure.extent().size(), port::kPageSize), tenure.capacity());
    if (growth != 0) tenure.setCapacity(tenure.capacity() + growth);
    return growth;
  }

  // A full stop sizes the nursery exactly. Between those, small changes are not worth their page faults.
  enum class Fit : uint8_t { Exact, Loose };

  // The size that the tuner wants, as far as a tenure of this size leaves room.
  [[nodiscard]] size_t nurseryBytesBeside(size_t tenureBytes, Fit fit) const {
    const size_t wanted = tuner_.wantedBytes();
    const size_t room = nurseryRoomBeside(tenureBytes);
    if (fit == Fit::Exact || room >= wanted || tenureBytes > tenureCeiling()) return std::min(wanted, room);
    // A concurrent collection must find its room made already. Otherwise the nursery can wait for the next full stop.
    const size_t capacity = std::min(nursery_.capacity(), wanted);
    if (concurrent_.isInCharge() && room < capacity - capacity / 4)
      return std::max(room, std::min(capacity, tuner_.leastBytes()));
    return room > capacity + capacity / 2 ? room : capacity;
  }

  // The one place where the nursery gives way to tenure, or takes room back.
  void fitNursery(size_t tenureBytes, Fit fit) {
    const size_t bytes = nurseryBytesBeside(tenureBytes, fit);
    const char* toGrow = fit == Fit::Exact ? "excess free space following gc" : "excessive time being spent scavenging";
    const char* toShrink =
        bytes < tuner_.wantedBytes() ? "insufficient free space following gc" : tuner_.reasonToShrink();
    resize(nursery_, bytes, true, bytes > nursery_.capacity() ? toGrow : toShrink);
    if (fit == Fit::Loose && old_.space().capacity() > tenureCeiling())
      resize(old_.space(), tenureCeiling(), false, "make room for the nursery");
  }

  void beforePause(Mutator& mutator, const Request& request) override {
    belongsInNursery(request) ? pages_.awaitTouched(client(), mutator, tenureLimit())
                              : concurrent_.awaitRoom(mutator, request.bytes);
  }

  // The largest nursery that fits beside a tenure of this size. It gets half of the free memory, so that tenure has
  // room even if everything in the nursery is promoted.
  [[nodiscard]] size_t nurseryRoomBeside(size_t tenureBytes) const {
    const size_t above = subtractOrZero(settings().maxBytes, tenureBytes);
    return std::min(above, (above + old_.space().extent().size() - old_.space().used()) / 2);
  }

  void collectGlobally(CollectionReason reason, const Request& request) override {
    pages_.cancel();
    concurrent_.afterFullStop(old_.markAndSweep(spaces(), globalScope(reason)));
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

    fitNursery(old_.neededBytes(goal), Fit::Exact);
    measureEdenRoom();
    old_.resize(goal, max - nursery_.capacity());
    expectedPromotion_ = std::min(expectedPromotion_, old_.space().free() / 2);
    tuner_.observeGlobalCollection(port::monotonicNanos());
  }

  // A scavenge with a tenure age of 0, which promotes every live object that is not pinned.
  hooks::ObjectVolume emptyNursery() {
    scavenger_.forgetTenureBuffers();
    const ScavengeResult result = scavenger_.scavenge(0, old_.space().reserved().size(), pins());
    scavenger_.forgetTenureBuffers();
    nursery_.flip(pins(), settings().poisonEvacuated);
    Hooks::fire(hooks::NurseryEmptied{result.report.nanos, result.report.promoted});
    return result.report.promoted;
  }

  hooks::ObjectVolume promoteAll() override {
    const hooks::ObjectVolume promoted = emptyNursery();
    growTenureToExtent();
    fitNursery(old_.space().extent().size(), Fit::Loose);
    measureEdenRoom();
    tuner_.observeGlobalCollection(port::monotonicNanos());
    return promoted;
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
  ScavengePages pages_{nursery_, old_.space()};
  std::atomic<size_t> edenRoom_ = SIZE_MAX;  // the largest request that eden could meet after the last collection
  std::atomic<size_t> divertedBytes_ = 0;    // sent to tenure since then, because eden had no room
  size_t expectedPromotion_ = 0;             // bytes per scavenge, as a moving average
  bool tenureIsFull_ = false;
  uint64_t scavengesTried_ = 0;
  ConcurrentCollector concurrent_;  // last, so that its thread ends before anything that it uses
};

}  // namespace

size_t genconOverheadBytes(size_t maxNurseryBytes) {
  return addressesAboveTenure(maxNurseryBytes) + 2 * maxNurseryBytes;
}

std::unique_ptr<Heap> createGencon(const Settings& settings, Client& client) {
  return createGenconWith(kCardBarriers, settings, client);
}

std::unique_ptr<Heap> createGenconWith(const Barriers& barriers, const Settings& settings, Client& client) {
  return std::make_unique<Gencon>(settings, client, barriers);
}

}  // namespace gc
