#include "gc/policies/policy.h"

#include <array>

#include "options/option.h"
#include "port/inspectable.h"
#include "port/memory.h"
#include "port/page_map.h"

namespace gc {

constinit port::AddressRange cardTable = port::kCardTableRange;
VM_INSPECTABLE(cardTable);

namespace {

VM_OPTION options::Option<uint32_t> kExcessivePercent{"-Xgc",
                                                      "excessiveGCratio=<N>",
                                                      95,
                                                      "the percentage of time in collection that counts as futile",
                                                      {.least = 1, .most = 100, .hotspotName = "GCTimeLimit"}};
VM_OPTION options::Option<uint32_t> kFutileFreePercent{
    "-XX",
    "GCHeapFreeLimit=<N>",
    3,
    "a collection is futile only if it leaves less than this percentage of the heap free",
    {.most = 100}};
VM_OPTION options::Option<bool> kLimitsOverhead{
    "-XX", "-UseGCOverheadLimit", true,
    "throw no OutOfMemoryError for collections that are futile, while they free enough"};
VM_OPTION options::Option<uint32_t> kSoftMillisPerMiB{
    "-XX", "SoftRefLRUPolicyMSPerMB=<N>", 1000,
    "the milliseconds that an unused soft reference is kept for each free megabyte of heap"};
VM_OPTION options::Option<bool> kTouchesPages{
    "-XX", "+AlwaysPreTouch",
    "take the heap's pages from the system as it starts or grows, and not as they are first used"};
VM_OPTION options::Option<bool> kExplicitIsConcurrent{
    "-XX", "+ExplicitGCInvokesConcurrent",
    "let System.gc() hold up only its caller, if the heap is large enough to be collected concurrently"};

using hooks::CycleKind;
using hooks::Hooks;
using hooks::PauseCause;
using NameText = std::array<char, 128>;

// A buffer is zeroed a piece at a time, just before use and just behind the mutator's prefetching.
constexpr size_t kZeroedPieceBytes = port::alignDown(kAllocationPrefetchBytes, kKiB);
constexpr size_t kLargestBufferBytes = 256 * kKiB;
constexpr size_t kSmallestBufferBytes = 2 * kKiB;
constexpr size_t kLargestBufferedObjectBytes = kZeroedPieceBytes / 2;

constexpr uint64_t kStressCollectionsPerGlobal = 16;
constexpr uint64_t kStressCollectionsPerCompaction = 48;
constexpr size_t kOldObjectsCheckedPerStressScavenge = 20'000;

// A global collection is futile if it takes nearly all of the time and leaves less than kFutileFreePercent free. After
// too many in a row, allocation fails, so that the program does not spend all its time collecting.
constexpr unsigned kFutileGlobalsTolerated = 5;

// A heap walk skips zero words between objects, so the unzeroed end of a buffer must be zeroed before one.
void zeroReserve(const Mutator& mutator) { std::fill(mutator.end, mutator.reservedEnd, 0); }

// A space counts a whole buffer as used once it has handed it out. Buffers come from the nursery, if there is one.
hooks::HeapOccupancy withoutUnusedBufferEnds(hooks::HeapOccupancy occupancy, size_t unusedBytes) {
  if (occupancy.nurseryTotal == 0) {
    occupancy.tenureUsed = subtractOrZero(occupancy.tenureUsed, unusedBytes);
  } else {
    occupancy.nurseryUsed = subtractOrZero(occupancy.nurseryUsed, unusedBytes);
    occupancy.nurseryFree += unusedBytes;
  }
  return occupancy;
}

void add(CollectionTotals& totals, int64_t nanos) { totals = {totals.count + 1, totals.nanos + nanos}; }

const char* textOf(CollectionReason reason) {
  switch (reason) {
    case CollectionReason::Explicit:
      return "explicit";
    case CollectionReason::Gentle:
      return "explicit not aggressive";
    case CollectionReason::Dump:
      return "rasdump";
    case CollectionReason::Nursery:
      return "scavenge requested";
    case CollectionReason::NativeMemory:
    case CollectionReason::Background:
      return "native out of memory";
    default:
      return "unknown";
  }
}

}  // namespace

// While a Pause exists, the world is stopped and no mutator can attach or detach.
class Policy::Pause {
 public:
  Pause(Policy& policy, const Turn& turn)
      : policy_(policy),
        requester_(turn.requester()),
        startNanos_(port::monotonicNanos()),
        stop_(policy.client_.stopTheWorld(requester_)) {
    policy.mutatorsLock_.lock();
    policy.isInPause_ = true;
  }

  ~Pause() {
    ended_.nanos = port::monotonicNanos() - startNanos_;
    policy_.lastPause_ = {startNanos_ + ended_.nanos, ended_.nanos};
    if (isConcurrent_) add(policy_.concurrentPauses_, ended_.nanos);
    if (Hooks::isHooked<hooks::PauseEnded>()) ended_.occupancy = policy_.occupancy();
    Hooks::fire(ended_);
    policy_.isInPause_ = false;
    policy_.mutatorsLock_.unlock();
    policy_.client_.resumeTheWorld(requester_);
  }

  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  void fireStarted(PauseCause cause, const char* reason, size_t bytesRequested) {
    isConcurrent_ = cause == PauseCause::Concurrent;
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
  StopReport stop_;
  hooks::PauseEnded ended_{};
  bool isConcurrent_ = false;
};

Policy::Cycle::Cycle(Policy& policy, CycleKind kind, Start start) : policy_(policy), kind_(kind) {
  const Settings& settings = policy.settings_;
  checksHeap_ = settings.verify && (policy.scavenges_.count + policy.globals_.count) % settings.verifyInterval == 0;
  // Under stress a large old space is checked only now and then, or a run would never end.
  const size_t oldInterval = policy.checker_.oldObjects() / kOldObjectsCheckedPerStressScavenge + 1;
  skipsOldObjects_ =
      kind == CycleKind::Scavenge && settings.stressInterval != 0 && policy.scavenges_.count % oldInterval != 0;

  if (checksHeap_ && start == Start::Fresh) {
    policy.runHeapChecker(kind == CycleKind::Scavenge ? "before a scavenge" : "before a global collection",
                          skipsOldObjects_);
  }
  policy.mutatorsLock_.assertHeld();
  for (Mutator* mutator : policy.mutators_) policy.retireBuffer(*mutator);
  policy.pins_ = Pins(policy.client_);
  policy.fireCycleStarted(kind);
  if (Hooks::isHooked<hooks::CycleEnded>()) startCpu_ = policy.workers_.cpuTimes();
  startNanos_ = port::monotonicNanos();
}

Policy::Cycle::~Cycle() {
  policy_.touchPagesIfAsked();
  const int64_t nanos = port::monotonicNanos() - startNanos_;
  add(kind_ == CycleKind::Scavenge ? policy_.scavenges_ : policy_.globals_, nanos);
  if (kind_ == CycleKind::Global) {
    policy_.usedAfterLastGlobal_ = policy_.occupancy().used();
    policy_.lastGlobalEndNanos_ = startNanos_ + nanos;
    policy_.lastGlobalReason_ = CollectionReason::Ordinary;
  }
  const Workers::Activity activity = policy_.workers_.takeActivity();
  if (Hooks::isHooked<hooks::CycleEnded>()) {
    const port::CpuTimes cpu = policy_.workers_.cpuTimes() - startCpu_;
    Hooks::fire(hooks::CycleEnded{kind_, policy_.occupancy(), nanos, cpu.userNanos, cpu.systemNanos,
                                  activity.stallNanos, activity.threads});
  }
  if (checksHeap_) {
    if (Pins(policy_.client_) != policy_.pins_) port::fatal("-Xcheck:gc: the collector has moved a pinned array");
    policy_.runHeapChecker(kind_ == CycleKind::Scavenge ? "after a scavenge" : "after a global collection",
                           skipsOldObjects_);
  }
}

Policy::Policy(Settings settings, Client& client, const Barriers& barriers)
    : settings_(std::move(settings)),
      client_(client),
      workers_(settings_.threads),
      pool_(workers_),
      checker_(client, settings_),
      lastGlobalEndNanos_(port::monotonicNanos()) {
  activate(barriers);
}

bool Policy::keepsPages() const { return settings_[kTouchesPages]; }

void Policy::touchPagesIfAsked() {
  if (!keepsPages()) return;
  for (Space* space : spaces_) space->touchCapacity();
}

Policy::~Policy() {
  youngStart = UINTPTR_MAX;
  activate(kNoBarriers);
  port::release(memoryAt(port::kCardTableRange.start), cardTableFor(objectAlignment).size());
}

void Policy::attach(Mutator& mutator) {
  const port::LockGuard guard(mutatorsLock_);
  mutator.allocatedAtLastCycle = mutator.allocatedBytes;
  mutator.place = mutators_.size();
  mutators_.push_back(&mutator);
}

void Policy::detach(Mutator& mutator) {
  const port::LockGuard guard(mutatorsLock_);
  if (mutator.place >= mutators_.size() || mutators_[mutator.place] != &mutator) return;
  mutators_[mutator.place] = mutators_.back();
  mutators_.back()->place = mutator.place;
  mutators_.pop_back();
  zeroReserve(mutator);
  retireBuffer(mutator);
  allocatedByDetached_ += mutator.allocatedBytes - mutator.allocatedAtLastCycle;
  afterDetaching(mutator);
}

void Policy::retireBuffer(Mutator& mutator) {
  if (mutator.reservedEnd == nullptr) return;  // there may be thousands of idle threads
  if (mutator.top != mutator.reservedEnd)
    discarded_.fetch_add(mutator.reservedEnd - mutator.top, std::memory_order_relaxed);
  mutator.allocatedBytes -= mutator.end - mutator.top;
  mutator.top = mutator.end = mutator.reservedEnd = nullptr;
}

void Policy::withMutators(const std::function<void(std::span<Mutator* const>)>& visit) {
  if (isInPause_) {
    mutatorsLock_.assertHeld();
    return visit(mutators_);
  }
  const port::LockGuard guard(mutatorsLock_);
  visit(mutators_);
}

void Policy::makeBuffersWalkable() {
  withMutators([](std::span<Mutator* const> mutators) {
    for (const Mutator* mutator : mutators) zeroReserve(*mutator);
  });
}

Object* Policy::allocate(Mutator& mutator, size_t bytes) {
  port::checkMayReachSafepoint();
  if (Object* object = mutator.bump(bytes)) return object;
  // Under stress there are no buffers, so that every allocation is counted.
  if (bytes > kLargestBufferedObjectBytes || settings_.stressInterval != 0) {
    return allocateUnbuffered(mutator, {bytes, bytes, false});
  }

  if (bytes > static_cast<size_t>(mutator.reservedEnd - mutator.top) && !reserveBuffer(mutator, bytes)) return nullptr;
  const size_t piece = std::min<size_t>(mutator.reservedEnd - mutator.end, kZeroedPieceBytes);
  std::memset(mutator.end, 0, piece);
  mutator.end += piece;
  mutator.allocatedBytes += piece;
  return mutator.bump(bytes);
}

bool Policy::reserveBuffer(Mutator& mutator, size_t bytes) {
  constexpr size_t kAllocatedPerBufferByte = 4;
  // A thread that has allocated little gets little, so that many idle threads do not use up the nursery.
  const size_t share = (mutator.allocatedBytes - mutator.allocatedAtLastCycle) / kAllocatedPerBufferByte;
  const size_t preferred = std::max(std::clamp(share, kSmallestBufferBytes, kLargestBufferBytes), 2 * bytes);
  const Block block = takeOrCollect(mutator, {bytes, port::alignUp(preferred, kCardBytes), false});
  if (!block) return false;
  // A block that adjoins the current buffer simply extends it.
  if (block.start != addressOf(mutator.reservedEnd)) {
    zeroReserve(mutator);
    retireBuffer(mutator);
    mutator.top = mutator.end = static_cast<char*>(memoryAt(block.start));
  }
  mutator.reservedEnd = static_cast<char*>(memoryAt(block.end));
  return true;
}

Object* Policy::allocateTenured(Mutator& mutator, size_t bytes) {
  port::checkMayReachSafepoint();
  return allocateUnbuffered(mutator, {bytes, bytes, true});
}

Object* Policy::allocateUnbuffered(Mutator& mutator, const Request& request) {
  if (settings_.stressInterval != 0) applyStress(mutator);
  return handOut(mutator, takeOrCollect(mutator, request), request.bytes);
}

Object* Policy::allocateBeyondLimit(Mutator& mutator, size_t bytes) {
  return handOut(mutator, takeBeyondLimit(bytes), bytes);
}

// A policy that allows Omissions::forNewHolder for any barrier but the card mark must override this.
void Policy::treatAsNew(Object& object) {
  if (activeBarriers.afterStore.kind == BarrierKind::MarkCard) dirtyCardsOfNewHolder(&object);
}

// No pause can begin while a thread zeroes an object. So the system is left to zero, as the program uses them, the
// pages of a huge object, and those of a large one that it would first have to supply.
void Policy::zeroObject(AddressRange range) const {
  constexpr size_t kLargestZeroedAtOnce = 64 * kMiB;
  const AddressRange pages{port::alignUp(std::max(range.start, spaces_.front()->adoptedEnd()), port::kHugePageSize),
                           port::alignDown(range.end, port::kHugePageSize)};
  if (pages.start >= pages.end || keepsPages()) return zero(range);
  zero({range.start, pages.start});
  zero({pages.end, range.end});
  if (pages.size() >= kLargestZeroedAtOnce) return port::discard(memoryAt(pages.start), pages.size());
  const std::vector<bool> touched = port::touchedPages(memoryAt(pages.start), pages.size() / port::kPageSize);
  const Stripes hugePages{pages, port::kHugePageSize};
  for (size_t i = 0; i < hugePages.count(); ++i) {
    const bool isResident = touched[i * (port::kHugePageSize / port::kPageSize)];
    isResident ? zero(hugePages[i]) : port::discard(memoryAt(hugePages[i].start), port::kHugePageSize);
  }
}

Object* Policy::handOut(Mutator& mutator, const Block& block, size_t bytes) {
  if (!block) return nullptr;
  if (!block.isZeroed) zeroObject(block);
  mutator.allocatedBytes += bytes;
  allocatedOutsideBuffers_.fetch_add(bytes, std::memory_order_relaxed);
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
  beforeTaking(mutator, request);
  if (const Block block = take(request); block || !canCollect()) return block;
  const Block block = pauseAndTake(mutator, request);
  afterPause();
  return block;
}

Block Policy::pauseAndTake(Mutator& mutator, const Request& request) {
  const uint64_t cyclesSeen = scavenges_.count + globals_.count;
  beforePause(mutator, request);
  const Turn turn(client_, mutator);
  // Another thread may have collected while this one waited for the turn.
  if (scavenges_.count + globals_.count != cyclesSeen) {
    if (const Block block = take(request)) return block;
  }
  if (belongsInNursery(request)) prepareScavenge(turn);
  Pause pause(*this, turn);
  pause.fireStarted(belongsInNursery(request) ? PauseCause::NurseryFull : PauseCause::TenureFull, nullptr,
                    request.bytes);
  const Block block = collectAndTake(request);
  return pause.finishWith(block, belongsInNursery(request));
}

// Tries ever more costly collections until the request fits: a scavenge, a global collection, and then an aggressive
// one that clears soft references, as is required before an OutOfMemoryError.
Block Policy::collectAndTake(const Request& request) {
  const port::MemoryScope memory(port::MemoryCategory::Collector);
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
  const port::MemoryScope memory(port::MemoryCategory::Collector);
  const int64_t start = port::monotonicNanos();
  const int64_t previousEnd = lastGlobalEndNanos_;
  beforeFullStop(request.bytes != 0 ? "tenure is full" : "a global collection was requested");
  {
    const Cycle cycle(*this, CycleKind::Global);
    collectGlobally(reason, request);
  }
  const int64_t end = port::monotonicNanos();
  const bool freedLittle = subtractOrZero(settings_.maxBytes, usedAfterLastGlobal_) <
                           settings_.maxBytes / 100 * settings_[kFutileFreePercent];
  const bool tookLong = (end - start) * 100 >= (end - previousEnd) * settings_[kExcessivePercent];
  futileGlobals_ = freedLittle && tookLong && request.bytes != 0 && settings_[kLimitsOverhead] ? futileGlobals_ + 1 : 0;
  lastGlobalReason_ = reason;
}

// An allocation fails while a little is still free, which leaves room for the code that handles the failure.
bool Policy::isExhausted() const {
  constexpr size_t kReservePercent = 1;
  constexpr size_t kLargestReserveBytes = 4 * kMiB;
  const size_t reserve = std::min(settings_.maxBytes / 100 * kReservePercent, kLargestReserveBytes);
  return usedAfterLastGlobal_ + reserve > settings_.maxBytes || futileGlobals_ > kFutileGlobalsTolerated;
}

void Policy::collect(Mutator& mutator, CollectionReason reason) {
  if (!canCollect() || (reason == CollectionReason::Explicit && !settings_.allowExplicitCollection)) return;
  const int64_t start = port::monotonicNanos();
  const bool isExplicit = reason == CollectionReason::Explicit;
  const bool mayBeConcurrent = isExplicit ? settings_[kExplicitIsConcurrent] : reason == CollectionReason::Background;
  const bool wasConcurrent = mayBeConcurrent && collectConcurrently(mutator, reason);
  if (!wasConcurrent) {
    pauseAndCollect(mutator, reason);
    afterPause();
  }
  if (isExplicit) Hooks::fire(hooks::ExplicitCollectionEnded{port::monotonicNanos() - start, wasConcurrent});
}

void Policy::pauseAndCollect(Mutator& mutator, CollectionReason reason) {
  const uint64_t globalsSeen = globals_.count;
  const Turn turn(client_, mutator);
  // A collection that ran while this thread waited began after the request, and so has done what was asked.
  if (globals_.count != globalsSeen && lastGlobalReason_ == reason) return;
  if (reason == CollectionReason::Nursery) prepareScavenge(turn);
  Pause pause(*this, turn);
  pause.fireStarted(PauseCause::Requested, textOf(reason), 0);
  reason == CollectionReason::Nursery ? collectNurseryOrAll() : runGlobalCycle(reason, {});
}

void Policy::collectNurseryOrAll() {
  if (!collectNursery()) runGlobalCycle(CollectionReason::Ordinary, {});
}

void Policy::runInPause(const Turn& turn, PauseCause cause, const char* reason, const std::function<void()>& work) {
  Pause pause(*this, turn);
  pause.fireStarted(cause, reason, 0);
  work();
}

void Policy::checkHeapIfAsked(const char* occasion) {
  if (settings_.verify) runHeapChecker(occasion, false);
}

void Policy::checkMarksIfAsked(const ObjectBitmap& marks) {
  if (settings_.verify) checker_.checkMarks(spaces_, marks);
}

TraceScope Policy::globalScope(CollectionReason reason) const {
  const auto millisFor = [&](size_t freeBytes) {
    return static_cast<int64_t>(freeBytes / kKiB * settings_[kSoftMillisPerMiB] / (kMiB / kKiB));
  };
  const int64_t limit = millisFor(subtractOrZero(settings_.maxBytes, usedAfterLastGlobal_));
  return {.isGlobal = true,
          .unloadsClasses = settings_.unloadClasses,
          .softAgeLimitMillis = reason == CollectionReason::Aggressive ? -1 : limit,
          .softAgeMaxMillis = millisFor(settings_.maxBytes)};
}

void Policy::fireCycleStarted(CycleKind kind) {
  hooks::AllocationVolume volume{.outsideBuffers = allocatedOutsideBuffers_.exchange(0),
                                 .discarded = discarded_.exchange(0)};
  uint64_t total = std::exchange(allocatedByDetached_, 0);
  const Mutator* largest = nullptr;
  for (Mutator* mutator : mutators_) {
    const uint64_t bytes =
        mutator->allocatedBytes - std::exchange(mutator->allocatedAtLastCycle, mutator->allocatedBytes);
    total += bytes;
    if (bytes <= volume.largestConsumerBytes) continue;
    volume.largestConsumerBytes = bytes;
    largest = mutator;
  }
  if (!Hooks::isHooked<hooks::CycleStarted>()) return;
  NameText name{};
  if (largest != nullptr) client_.nameOf(*largest, name.data(), name.size());
  volume.inBuffers = subtractOrZero(total, volume.outsideBuffers);
  volume.largestConsumer = addressOf(largest);
  volume.largestConsumerName = name.data();
  Hooks::fire(hooks::CycleStarted{kind, withoutUnusedBufferEnds(occupancy(), volume.discarded), volume});
}

void Policy::forEachObject(ObjectVisitor& visitor) {
  makeBuffersWalkable();
  for (Space* space : spaces_) {
    if (const Object* broken = space->indexObjects())
      port::fatal("the object at {:#x} has a bad header", addressOf(broken));
    bitmap_.forEachObject(space->extent(), [&](Object* object) { visitor.visit(*object); });
  }
}

size_t Policy::verify() { return runHeapChecker("on request", false); }

size_t Policy::runHeapChecker(const char* occasion, bool skipsOldObjects) {
  makeBuffersWalkable();
  const auto needsCard = [&](const Object* holder, const Object* target) {
    return isYoung(target) && !isYoung(holder);
  };
  return checker_.check({spaces_, needsCard, skipsOldObjects, occasion});
}

Statistics Policy::statistics() const {
  const hooks::HeapOccupancy now = occupancy();
  const auto usage = [](size_t used, size_t total, size_t max) {
    const size_t committed = std::min(std::max(used, total), max);
    return Usage{std::min(used, committed), committed, max};
  };
  const size_t edenUsed = subtractOrZero(now.nurseryTotal, 2 * now.survivorTotal + now.nurseryFree);
  return {.heap = usage(now.used(), now.total(), settings_.maxBytes),
          .nursery = usage(now.nurseryUsed, now.nurseryTotal, settings_.maxNurseryBytes),
          .tenure = usage(now.tenureUsed, now.tenureTotal, settings_.maxBytes),
          .survivorsUsed = subtractOrZero(now.nurseryUsed, edenUsed),
          .survivorCapacity = now.survivorTotal,
          .scavenges = scavenges_,
          .globals = globals_,
          .concurrentPauses = concurrentPauses_,
          .lastGlobalEndNanos = lastGlobalEndNanos_};
}

}  // namespace gc
