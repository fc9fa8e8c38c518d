#include "gc/policies/concurrent_collector.h"

#include "options/option.h"

namespace gc {
namespace {

using Phase = ConcurrentCycle::Phase;

VM_OPTION options::Option<uint32_t> kIdleSeconds{
    "-XX", "IdleTuningMinIdleWaitTime=<SECONDS>", 10,
    "give free memory back after this long without a collection, or never if it is 0"};

constexpr const char* kIdleReason = "vm idle";
// A smaller heap is not worth a thread that waits for the process to go idle.
constexpr size_t kLeastHeapToWatch = 64 * kMiB;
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
      isEnabled_(policy.settings().concurrentMark),
      cycle_({policy, old, young, pacer_, thread_,
              [this] {
                ++kickoffs_;
                const char* reason = wanted_.exchange(nullptr);
                return ConcurrentCycle::Request{reason, reason == kIdleReason};
              }}),
      thread_(policy.client(), policy.settings().stressesConcurrency, [this] { serve(); }) {}

bool ConcurrentCollector::isInCharge() const {
  if (!isEnabled_) return false;
  const size_t max = policy_.settings().maxBytes;
  return isActive() || (pacer_.stopNanos() > goal_.scavengeNanos() && old_.usedAfterCollection() < max - max / 8);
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
    request("threshold reached");
}

void ConcurrentCollector::layOutRunway() {
  const size_t used = old_.space().used();
  const size_t limit = std::max(old_.targetBytes(), used) + std::max(used / 4, kLeastOverrunBytes);
  pacer_.beginMarking(subtractOrZero(std::min(limit, young_.tenureCeiling()), used), used);
}

void ConcurrentCollector::request(const char* reason) {
  if (!isMarkingOrAboutTo()) layOutRunway();
  wanted_ = reason;
  thread_.wake();
}

void ConcurrentCollector::startThreadIfNeeded() {
  if (thread_.isStarted() || !isEnabled_) return;
  const Settings& settings = policy_.settings();
  const bool isWorthWatching =
      settings[kIdleSeconds] != 0 &&
      old_.space().extent().size() + settings.maxBytes - young_.tenureCeiling() >= kLeastHeapToWatch;
  if (wanted_ == nullptr && !isWorthWatching && !settings.stressesConcurrency) return;
  // Early in the client's start-up, the marker could not tell where the referents of references will be.
  if (policy_.client().referenceLayout().referentOffset == 0) return wanted_.store(nullptr);
  if (!thread_.start()) isEnabled_ = false;
}

bool ConcurrentCollector::isNearCeiling(size_t moreBytes) const {
  return old_.space().used() + 2 * young_.expectedPromotion() + moreBytes > young_.tenureCeiling();
}

// After its marking, a collection is behind if the next one is due already.
bool ConcurrentCollector::isBehind(size_t moreBytes) const {
  if (isMarkingOrAboutTo()) return pacer_.isBehind(moreBytes);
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
  if (old_.usedAfterCollection() + bytes <= young_.tenureCeiling()) collect(mutator, "allocation failure", true);
}

bool ConcurrentCollector::collect(Mutator& mutator, const char* reason, bool waits) {
  if (!isInCharge() && !(isEnabled_ && policy_.settings().stressesConcurrency)) return false;
  const uint64_t awaited = kickoffs_ + 1;
  request(reason);
  startThreadIfNeeded();
  if (!thread_.isStarted()) return false;
  while (waits && isEnabled_ && (kickoffs_ < awaited || (kickoffs_ == awaited && cycle_.phase() == Phase::Marking)))
    cycle_.letWait(mutator);
  return isEnabled_;
}

void ConcurrentCollector::afterScavenge(const ScavengeResult& result) {
  pacer_.noteEntry(result.report.promoted);
  pacer_.advanceWindow();
  cycle_.noteScavenge(result);
  requestIfDue(0);
}

void ConcurrentCollector::beforeFullStop(const char* reason) {
  ++kickoffs_;
  wanted_ = nullptr;
  cycle_.abort(reason);
}

void ConcurrentCollector::serve() {
  while (!thread_.isQuitting() && isEnabled_) {
    if (wanted_ != nullptr) {
      if (!cycle_.run()) isEnabled_ = false;
      if (cycle_.hasReferencesLeft()) wanted_ = "references left";
      if (wanted_ != nullptr) layOutRunway();
    } else if (!policy_.settings().stressesConcurrency) {
      sleepUntilIdle();
    } else if (!thread_.sleep(thread_.randomBelow(kLongestStressedRestNanos) + policy_.lastPause().nanos)) {
      request("stress");
    }
  }
  wanted_ = nullptr;
}

// A process that stays nearly idle is not collected again and again: it must have filled tenure a little, or else a
// long time must have passed, in which the program may have dropped a cache.
void ConcurrentCollector::sleepUntilIdle() {
  constexpr int64_t kPeriodsBetweenRepeats = 30;
  constexpr size_t kUsedPerLeastEntry = 16;
  const int64_t period = policy_.settings()[kIdleSeconds] * port::kNanosPerSecond;
  const uint64_t scavenges = policy_.statistics().scavenges.count;
  const uint64_t entered = pacer_.enteredBytes();
  if (thread_.sleep(period == 0 ? port::kForever : period)) return;
  if (policy_.statistics().scavenges.count != scavenges || pacer_.enteredBytes() > entered + kMiB) return;

  const int64_t now = port::monotonicNanos();
  const size_t nurseryBytes = policy_.settings().maxBytes - young_.tenureCeiling();
  const bool hasGrown = entered - enteredAtLastIdle_ > old_.space().used() / kUsedPerLeastEntry ||
                        nurseryBytes > policy_.settings().initialNurseryBytes;
  const bool isOverdue = (now - lastIdleNanos_) / kPeriodsBetweenRepeats >= period;
  const bool hasRun = scavenges != scavengesAtLastIdle_ || entered != enteredAtLastIdle_;
  if (!hasRun || !(hasGrown || isOverdue)) return;
  lastIdleNanos_ = now;
  scavengesAtLastIdle_ = scavenges;
  enteredAtLastIdle_ = entered;
  request(kIdleReason);
}

}  // namespace gc
