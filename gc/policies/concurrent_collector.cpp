#include "gc/policies/concurrent_collector.h"

namespace gc {
namespace {

using Phase = ConcurrentCycle::Phase;

using Purpose = ConcurrentCycle::Purpose;
using Wish = ConcurrentCycle::Request;

constexpr Wish kThresholdReached{"threshold reached", Purpose::MakeRoom};
constexpr Wish kAllocationFailed{"allocation failure", Purpose::MakeRoom, true};
constexpr Wish kIdle{"vm idle", Purpose::ReturnMemory};
constexpr Wish kExplicit{"explicit", Purpose::Other, true};
constexpr Wish kNativeMemory{"native out of memory", Purpose::Other};
constexpr Wish kReferencesLeft{"references left", Purpose::Other};
constexpr Wish kStress{"stress", Purpose::Other};

constexpr int64_t kLongestStressedRestNanos = 20 * port::kNanosPerMilli;
// While the marking is behind, a thread waits at most this long for each byte that it takes.
constexpr int64_t kPacingNanosPerByte = 4;
constexpr size_t kLeastOverrunBytes = 8 * kMiB;

}  // namespace

ConcurrentCollector::ConcurrentCollector(Policy& policy, OldGeneration& old, YoungGeneration& young)
    : policy_(policy),
      old_(old),
      young_(young),
      goal_(policy.settings()),
      writers_(policy),
      cleaner_(policy, old.space(), writers_, [this](auto cards) { cycle_.noteCleanedCards(cards); }),
      isEnabled_(policy.settings().concurrentMark),
      idleWatch_(policy.settings()),
      cycle_({policy, old, young, pacer_, writers_, thread_, [this] { return takeRequest(); }}),
      thread_(policy.client(), policy.settings().stressesConcurrency, [this] { serve(); }) {}

bool ConcurrentCollector::isInCharge() const {
  if (!isEnabled_) return false;
  const size_t max = policy_.settings().maxBytes;
  const bool hasRoom = old_.usedAfterCollection() + max / 16 < std::min(young_.tenureCeiling(), max - max / 16);
  // The prediction is rough, so once the thread is there it takes on smaller heaps too.
  const int64_t longestStop = thread_.isStarted() ? goal_.scavengeNanos() / 4 : goal_.scavengeNanos();
  return isActive() || (hasRoom && pacer_.stopNanos() > longestStop);
}

bool ConcurrentCollector::isMarkingOrAboutTo() const {
  const Phase phase = cycle_.phase();
  return phase == Phase::Marking || (wanted_ != nullptr && phase <= Phase::Clearing);
}

size_t ConcurrentCollector::headroomBytes() const {
  return subtractOrZero(std::min(old_.targetBytes(), young_.tenureCeiling()), old_.usedAfterCollection());
}

void ConcurrentCollector::requestIfDue(size_t moreBytes) {
  if (isActive() || !isInCharge()) return;
  const size_t ceiling = young_.tenureCeiling();
  const size_t target = std::min(old_.targetBytes(), ceiling);
  const size_t headroom = headroomBytes();
  const size_t needed = pacer_.bytesDuringMarking() + 2 * young_.expectedPromotion();
  // Tenure may pass its target, which is better than marking all the time. It cannot pass its ceiling.
  const size_t used = old_.space().used() + moreBytes;
  if (used + std::min(needed, headroom / 2) >= target || used + std::min(needed, headroom - headroom / 8) >= ceiling)
    request(kThresholdReached);
}

void ConcurrentCollector::layOutRunway() {
  const size_t used = old_.space().used();
  const size_t limit = std::max(old_.targetBytes(), used) + std::max(used / 4, kLeastOverrunBytes);
  pacer_.beginMarking(subtractOrZero(std::min(limit, young_.tenureCeiling()), used), used);
}

void ConcurrentCollector::request(const Wish& request) {
  if (!isMarkingOrAboutTo()) layOutRunway();
  wanted_ = &request;
  thread_.wake();
}

Wish ConcurrentCollector::takeRequest() {
  ++kickoffs_;
  const Wish* request = wanted_.exchange(nullptr);
  if (request == &kIdle) idleWatch_.noteCollection(readingForIdleness());
  return *request;
}

void ConcurrentCollector::startThreadIfNeeded() {
  if (thread_.isStarted() || !isEnabled_) return;
  const Settings& settings = policy_.settings();
  const size_t heapBytes = old_.space().extent().size() + settings.maxBytes - young_.tenureCeiling();
  if (wanted_ == nullptr && !idleWatch_.isWorthWatching(heapBytes) && !settings.stressesConcurrency) return;
  // Early in the client's start-up, the marker could not tell where the referents of references will be.
  if (policy_.client().referenceLayout().referentOffset == 0) return wanted_.store(nullptr);
  if (!thread_.start()) isEnabled_ = false;
}

bool ConcurrentCollector::isNearCeiling(size_t moreBytes) const {
  return old_.space().used() + 2 * young_.expectedPromotion() + moreBytes > young_.tenureCeiling();
}

// After its marking, a collection is behind if the next one is due already. A large object also waits for the sweep,
// which will probably find it room.
bool ConcurrentCollector::isBehind(size_t moreBytes) const {
  if (isMarkingOrAboutTo()) return pacer_.isBehind(moreBytes);
  if (cycle_.phase() == Phase::Sweeping && moreBytes >= kMiB) return true;
  return pacer_.enteredSinceMarking() + moreBytes > std::max(headroomBytes(), kLeastOverrunBytes);
}

void ConcurrentCollector::beforeTaking(Mutator& mutator, size_t bytes, bool isForTenure) {
  const size_t entering = isForTenure && bytes <= young_.tenureCeiling() ? bytes : 0;
  if (entering != 0) {
    requestIfDue(entering);
    startThreadIfNeeded();
  }
  if (isActive()) {
    const int64_t end = port::monotonicNanos() + static_cast<int64_t>(bytes) * kPacingNanosPerByte;
    const auto mustWait = [&] {
      return isNearCeiling(entering) || (isBehind(entering) && port::monotonicNanos() < end);
    };
    // Near the ceiling a thread waits for the whole collection, and perhaps the next. Then it may stop the world.
    const uint64_t lastAwaited = kickoffs_ + 1;
    while (isEnabled_ && thread_.isStarted() && isActive() && kickoffs_ <= lastAwaited && mustWait())
      cycle_.letWait(mutator);
  }
  if (entering != 0) pacer_.noteEntry({1, entering});
}

void ConcurrentCollector::awaitRoom(Mutator& mutator, size_t bytes) {
  if (old_.usedAfterCollection() + bytes <= young_.tenureCeiling()) collect(mutator, kAllocationFailed);
}

void ConcurrentCollector::prepareScavenge(const Policy::Turn& turn) {
  if (isEnabled_) cleaner_.cleanIfTooMany(turn);
}

bool ConcurrentCollector::throttle(Mutator& mutator) {
  return writers_.makePay(mutator, [&] { cycle_.letWait(mutator); });
}

bool ConcurrentCollector::collect(Mutator& mutator, CollectionReason reason) {
  return collect(mutator, reason == CollectionReason::Explicit ? kExplicit : kNativeMemory);
}

bool ConcurrentCollector::collect(Mutator& mutator, const Wish& wish) {
  if (!isInCharge() && !(isEnabled_ && policy_.settings().stressesConcurrency)) return false;
  const uint64_t awaited = kickoffs_ + 1;
  request(wish);
  startThreadIfNeeded();
  if (!thread_.isStarted()) return false;
  while (wish.isAwaited && isEnabled_ &&
         (kickoffs_ < awaited || (kickoffs_ == awaited && cycle_.phase() == Phase::Marking)))
    cycle_.letWait(mutator);
  return isEnabled_;
}

void ConcurrentCollector::afterScavenge(const ScavengeResult& result) {
  writers_.restartCount();
  pacer_.noteScavenge(result.report);
  cycle_.noteScavenge(result);
  requestIfDue(0);
}

void ConcurrentCollector::beforeFullStop(const char* reason) {
  writers_.restartCount();
  ++kickoffs_;
  wanted_ = nullptr;
  cycle_.abort(reason);
}

void ConcurrentCollector::serve() {
  while (!thread_.isQuitting() && isEnabled_) {
    if (wanted_ != nullptr) {
      if (!cycle_.run()) isEnabled_ = false;
      if (cycle_.hasReferencesLeft()) wanted_ = &kReferencesLeft;
      if (wanted_ != nullptr) layOutRunway();
    } else if (!policy_.settings().stressesConcurrency) {
      sleepUntilIdle();
    } else if (!thread_.sleep(thread_.randomBelow(kLongestStressedRestNanos) + policy_.lastPause().nanos)) {
      request(kStress);
    }
  }
  wanted_ = nullptr;
}

void ConcurrentCollector::sleepUntilIdle() {
  const IdleWatch::Reading before = readingForIdleness();
  if (!thread_.sleep(idleWatch_.periodNanos()) && idleWatch_.shouldCollect(before, readingForIdleness()))
    request(kIdle);
}

}  // namespace gc
