#include "gc/policies/policy.h"

#include <array>

namespace gc {
namespace {

using hooks::CycleKind;
using hooks::Hooks;
using hooks::PauseCause;
using NameText = std::array<char, 128>;

// A buffer is zeroed as it is handed out, so the largest is one that is still in the cache when it is used.
constexpr size_t kLargestBufferBytes = 32 * kKiB;
constexpr size_t kSmallestBufferBytes = 2 * kKiB;
constexpr size_t kLargestBufferedObjectBytes = 8 * kKiB;

constexpr uint64_t kStressCollectionsPerGlobal = 16;
constexpr uint64_t kStressCollectionsPerCompaction = 48;
constexpr size_t kOldObjectsVerifiedPerStressScavenge = 20'000;

constexpr unsigned kFutileGlobalsTolerated = 5;
constexpr size_t kFutileFreePercent = 3;

const char* textOf(CollectionReason reason) {
  switch (reason) {
    case CollectionReason::Explicit:
      return "explicit";
    case CollectionReason::Gentle:
      return "explicit not aggressive";
    case CollectionReason::Dump:
      return "rasdump";
    case CollectionReason::NativeMemory:
      return "native out of memory";
    default:
      return "unknown";
  }
}

}  // namespace

// While one exists the world is stopped, and no mutator can attach or detach.
class Policy::Pause {
 public:
  Pause(Policy& policy, Mutator& requester)
      : policy_(policy), requester_(requester), startNanos_(port::monotonicNanos()) {
    const int64_t earlierEnd = policy.lastPauseEndNanos_;
    stop_ = policy.client_.stopTheWorld(requester);
    // Time spent waiting for another thread's pause belongs to that one.
    if (policy.lastPauseEndNanos_ != earlierEnd) startNanos_ = std::max(startNanos_, policy.lastPauseEndNanos_.load());
    policy.mutatorsLock_.lock();
  }

  ~Pause() {
    policy_.lastPauseEndNanos_ = port::monotonicNanos();
    ended_.nanos = policy_.lastPauseEndNanos_ - startNanos_;
    Hooks::fire(ended_);
    policy_.mutatorsLock_.unlock();
    policy_.client_.resumeTheWorld(requester_);
  }

  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  void announce(PauseCause cause, const char* reason, size_t bytesRequested) const {
    if (!Hooks::isHooked<hooks::PauseStarted>()) return;
    const int64_t nanosToStop = port::monotonicNanos() - startNanos_;
    const Mutator& last = stop_.lastToStop != nullptr ? *stop_.lastToStop : requester_;
    NameText name{};
    policy_.client_.nameOf(last, name.data(), name.size());
    Hooks::fire(hooks::PauseStarted{cause, reason, bytesRequested, addressOf(&requester_), nanosToStop,
                                    stop_.threadsStopped, addressOf(&last), name.data()});
  }

  Block finishWith(const Block& block, bool inNursery) {
    ended_.allocationSatisfied = static_cast<bool>(block);
    ended_.allocatedInNursery = inNursery;
    return block;
  }

 private:
  Policy& policy_;
  Mutator& requester_;
  int64_t startNanos_;
  StopReport stop_{};
  hooks::PauseEnded ended_{};
};

Policy::Cycle::Cycle(Policy& policy, CycleKind kind) : policy_(policy), kind_(kind) {
  const Settings& settings = policy.settings_;
  verifies_ = settings.verify && (policy.scavenges_.count + policy.globals_.count) % settings.verifyInterval == 0;
  // Under stress a large old space is checked only now and then, or a run would never end.
  const size_t oldInterval = policy.verifier_.oldObjects() / kOldObjectsVerifiedPerStressScavenge + 1;
  skipsOldObjects_ =
      kind == CycleKind::Scavenge && settings.stressInterval != 0 && policy.scavenges_.count % oldInterval != 0;

  for (const Attached& attached : policy.mutators_) policy.retireBuffer(*attached.mutator);
  if (verifies_) {
    policy.runVerifier(kind == CycleKind::Scavenge ? "before a scavenge" : "before a global collection",
                       skipsOldObjects_);
  }
  policy.announceCycle(kind);
  if (Hooks::isHooked<hooks::CycleEnded>()) startCpu_ = port::processCpuTimes();
  startNanos_ = port::monotonicNanos();
}

Policy::Cycle::~Cycle() {
  const int64_t nanos = port::monotonicNanos() - startNanos_;
  CollectionTotals& totals = kind_ == CycleKind::Scavenge ? policy_.scavenges_ : policy_.globals_;
  totals = {totals.count + 1, totals.nanos + nanos};
  const Workers::Activity activity = policy_.workers_.takeActivity();
  if (Hooks::isHooked<hooks::CycleEnded>()) {
    const port::CpuTimes cpu = port::processCpuTimes();
    Hooks::fire(hooks::CycleEnded{kind_, policy_.occupancy(), nanos, cpu.userNanos - startCpu_.userNanos,
                                  cpu.systemNanos - startCpu_.systemNanos, activity.stallNanos, activity.threads});
  }
  if (verifies_) {
    policy_.runVerifier(kind_ == CycleKind::Scavenge ? "after a scavenge" : "after a global collection",
                        skipsOldObjects_);
  }
}

Policy::Policy(Settings settings, Client& client, MutatorContract contract)
    : settings_(std::move(settings)),
      client_(client),
      contract_(contract),
      workers_(settings_.threads),
      pool_(workers_),
      verifier_(client, settings_),
      lastGlobalEndNanos_(port::monotonicNanos()) {}

Policy::~Policy() {
  youngStart = UINTPTR_MAX;
  for (const AddressRange& range : {port::kHeapRange, port::kCardTableRange})
    port::release(memoryAt(range.start), range.size());
}

void Policy::attach(Mutator& mutator) {
  const port::LockGuard guard(mutatorsLock_);
  mutators_.push_back({&mutator, mutator.allocatedBytes});
}

void Policy::detach(Mutator& mutator) {
  const port::LockGuard guard(mutatorsLock_);
  const auto found =
      std::find_if(mutators_.begin(), mutators_.end(), [&](auto& each) { return each.mutator == &mutator; });
  if (found == mutators_.end()) return;
  retireBuffer(mutator);
  allocatedByDetached_ += mutator.allocatedBytes - found->allocatedAtLastCycle;
  *found = mutators_.back();
  mutators_.pop_back();
}

void Policy::retireBuffer(Mutator& mutator) {
  const size_t unused = mutator.end - mutator.top;
  if (unused != 0) discarded_.fetch_add(unused, std::memory_order_relaxed);
  mutator.allocatedBytes -= unused;
  mutator.top = mutator.end = nullptr;
}

Object* Policy::allocate(Mutator& mutator, size_t bytes) {
  if (Object* object = mutator.bump(bytes)) return object;
  // Under stress there are no buffers, so that every allocation is counted.
  if (bytes > kLargestBufferedObjectBytes || settings_.stressInterval != 0) {
    return allocateUnbuffered(mutator, {bytes, bytes, false});
  }

  // A thread that has allocated little gets little, so that many idle threads do not use up the nursery.
  const size_t spare = std::clamp<size_t>(mutator.allocatedBytes / 4, kSmallestBufferBytes, kLargestBufferBytes);
  const Block block = takeOrCollect(mutator, {bytes, port::alignUp(std::max(spare, 2 * bytes), kCardBytes), false});
  if (!block) return nullptr;
  // Fresh pages are zero already, but writing them is still the fastest way to bring them into the cache.
  zero(block);
  if (block.start != addressOf(mutator.end)) {
    retireBuffer(mutator);
    mutator.top = static_cast<char*>(memoryAt(block.start));
  }
  mutator.end = static_cast<char*>(memoryAt(block.end));
  mutator.allocatedBytes += block.size();
  return mutator.bump(bytes);
}

Object* Policy::allocateTenured(Mutator& mutator, size_t bytes) {
  return allocateUnbuffered(mutator, {bytes, bytes, true});
}

Object* Policy::allocateUnbuffered(Mutator& mutator, const Request& request) {
  if (settings_.stressInterval != 0) applyStress(mutator);
  const Block block = takeOrCollect(mutator, request);
  if (!block) return nullptr;
  if (!block.isZeroed) zero(block);
  mutator.allocatedBytes += request.bytes;
  allocatedOutsideBuffers_.fetch_add(request.bytes, std::memory_order_relaxed);
  return objectAt(block.start);
}

void Policy::applyStress(Mutator& mutator) {
  const uint64_t allocations = stressAllocations_.fetch_add(1, std::memory_order_relaxed) + 1;
  if (allocations % settings_.stressInterval != 0) return;
  const uint64_t round = allocations / settings_.stressInterval;
  if (round % kStressCollectionsPerCompaction == 0) return collect(mutator, CollectionReason::Dump);
  collect(mutator, round % kStressCollectionsPerGlobal == 0 ? CollectionReason::Ordinary : CollectionReason::Nursery);
}

Block Policy::takeOrCollect(Mutator& mutator, const Request& request) {
  const uint64_t cyclesSeen = scavenges_.count + globals_.count;
  if (const Block block = take(request); block || !canCollect()) return block;

  Pause pause(*this, mutator);
  if (scavenges_.count + globals_.count != cyclesSeen) {
    if (const Block block = take(request)) {
      pause.announce(PauseCause::AlreadySatisfied, nullptr, request.bytes);
      return pause.finishWith(block, belongsInNursery(request));
    }
  }
  pause.announce(belongsInNursery(request) ? PauseCause::NurseryFull : PauseCause::TenureFull, nullptr, request.bytes);
  const Block block = collectAndTake(request);
  return pause.finishWith(block, belongsInNursery(request));
}

Block Policy::collectAndTake(const Request& request) {
  if (belongsInNursery(request) && collectNursery()) {
    if (const Block block = take(request)) return block;
    Hooks::fire(hooks::ScavengeEscalated{"insufficient remaining tenure space"});
  }
  for (const CollectionReason reason : {CollectionReason::Ordinary, CollectionReason::Aggressive}) {
    runGlobalCycle(reason, request);
    if (isExhausted()) continue;
    if (const Block block = take(request)) return block;
  }
  futileGlobals_ = 0;
  return {};
}

void Policy::runGlobalCycle(CollectionReason reason, const Request& request) {
  const int64_t start = port::monotonicNanos();
  {
    const Cycle cycle(*this, CycleKind::Global);
    collectGlobally(reason, request);
  }
  const int64_t end = port::monotonicNanos();
  usedAfterLastGlobal_ = occupancy().used();
  const bool freedLittle =
      subtractOrZero(settings_.maxBytes, usedAfterLastGlobal_) < settings_.maxBytes / 100 * kFutileFreePercent;
  const bool tookLong = (end - start) * 100 >= (end - lastGlobalEndNanos_) * settings_.excessivePercent;
  futileGlobals_ = freedLittle && tookLong && request.bytes != 0 ? futileGlobals_ + 1 : 0;
  lastGlobalEndNanos_ = end;
}

// An allocation fails while a little is still free, which leaves room for the code that handles the failure.
bool Policy::isExhausted() const {
  const size_t reserve = std::min(settings_.maxBytes / 100, 4 * kMiB);
  return usedAfterLastGlobal_ + reserve > settings_.maxBytes || futileGlobals_ > kFutileGlobalsTolerated;
}

void Policy::collect(Mutator& mutator, CollectionReason reason) {
  if (!canCollect() || (reason == CollectionReason::Explicit && !settings_.allowExplicitCollection)) return;
  const Pause pause(*this, mutator);
  pause.announce(PauseCause::Requested, textOf(reason), 0);
  if (reason != CollectionReason::Nursery) return runGlobalCycle(reason, {});
  if (!collectNursery()) runGlobalCycle(CollectionReason::Ordinary, {});
}

TraceScope Policy::globalScope(CollectionReason reason) const {
  const auto millisFor = [](size_t freeBytes) { return static_cast<int64_t>(freeBytes * 1000 / kMiB); };
  const int64_t limit = millisFor(subtractOrZero(settings_.maxBytes, usedAfterLastGlobal_));
  return {.isGlobal = true,
          .unloadsClasses = settings_.unloadClasses,
          .softAgeLimitMillis = reason == CollectionReason::Aggressive ? -1 : limit,
          .softAgeMaxMillis = millisFor(settings_.maxBytes)};
}

void Policy::announceCycle(CycleKind kind) {
  hooks::AllocationVolume volume{.outsideBuffers = allocatedOutsideBuffers_.exchange(0),
                                 .discarded = discarded_.exchange(0)};
  uint64_t total = std::exchange(allocatedByDetached_, 0);
  const Mutator* largest = nullptr;
  for (Attached& attached : mutators_) {
    const uint64_t now = attached.mutator->allocatedBytes;
    const uint64_t bytes = now - std::exchange(attached.allocatedAtLastCycle, now);
    total += bytes;
    if (bytes <= volume.largestConsumerBytes) continue;
    volume.largestConsumerBytes = bytes;
    largest = attached.mutator;
  }
  if (!Hooks::isHooked<hooks::CycleStarted>()) return;
  NameText name{};
  if (largest != nullptr) client_.nameOf(*largest, name.data(), name.size());
  volume.inBuffers = subtractOrZero(total, volume.outsideBuffers);
  volume.largestConsumer = addressOf(largest);
  volume.largestConsumerName = name.data();
  Hooks::fire(hooks::CycleStarted{kind, occupancy(), volume});
}

void Policy::forEachObject(ObjectVisitor& visitor) {
  for (Space* space : spaces_) {
    if (const Object* broken = space->indexObjects())
      port::fatal("the object at {:#x} has a bad header", addressOf(broken));
    bitmap_.forEachObject(space->extent(), [&](Object* object) { visitor.visit(*object); });
  }
}

size_t Policy::verify() { return runVerifier("on request", false); }

size_t Policy::runVerifier(const char* occasion, bool skipsOldObjects) {
  return verifier_.verify({spaces_, contract_.cardBarrier, skipsOldObjects, occasion});
}

Statistics Policy::statistics() const {
  const hooks::HeapOccupancy now = occupancy();
  const auto usage = [](size_t used, size_t total, size_t max) {
    const size_t committed = std::min(std::max(used, total), max);
    return Usage{std::min(used, committed), committed, max};
  };
  return {.heap = usage(now.used(), now.total(), settings_.maxBytes),
          .nursery = usage(now.nurseryUsed, now.nurseryTotal, settings_.maxNurseryBytes),
          .tenure = usage(now.tenureUsed, now.tenureTotal, settings_.maxBytes),
          .scavenges = scavenges_,
          .globals = globals_,
          .lastGlobalEndNanos = lastGlobalEndNanos_};
}

}  // namespace gc
