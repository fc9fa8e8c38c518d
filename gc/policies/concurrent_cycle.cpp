#include "gc/policies/concurrent_cycle.h"

#include <optional>

#include "options/option.h"
#include "port/inspectable.h"
#include "port/system.h"

namespace gc {
namespace {

using hooks::ConcurrentPhase;
using hooks::Hooks;

VM_OPTION options::Option<uint32_t> kMarkingThreads{
    "-XX",
    "ConcGCThreads=<COUNT>",
    0,
    "the threads that mark beside the program, until the marking falls behind and all of -Xgcthreads do",
    {.most = 1024, .defaultText = "a quarter of -Xgcthreads"}};

constexpr unsigned kMostTries = 16;
// The pause that completes a marking clears a reference in about this time, and may spend an increment's time on that.
constexpr int64_t kNanosPerReference = 30;

// Evacuation needs no long pause, so it starts at less waste than compaction does.
constexpr size_t kLeastWasteToEvacuate = 4 * kMiB;
constexpr size_t kExtentPerWasteToEvacuate = 5;

// Adds its scope's time, and the memory that the process gave up meanwhile, to the event.
class MemoryReturn {
 public:
  explicit MemoryReturn(hooks::MemoryReturned& total) : total_(total) {}
  ~MemoryReturn() {
    total_.bytes += subtractOrZero(residentBytes_, port::residentBytes());
    total_.nanos += port::monotonicNanos() - startNanos_;
  }
  MemoryReturn(const MemoryReturn&) = delete;
  MemoryReturn& operator=(const MemoryReturn&) = delete;

 private:
  hooks::MemoryReturned& total_;
  uint64_t residentBytes_ = port::residentBytes();
  int64_t startNanos_ = port::monotonicNanos();
};

constinit const ConcurrentCycle* concurrentCycle = nullptr;
VM_INSPECTABLE(concurrentCycle);

}  // namespace

ConcurrentCycle::Tools::Tools(const Context& context)
    : pool(context.policy.pool().workers()),
      marker(context.policy.client(), pool, context.old.space(), marks),
      evacuator(context.policy.client(), context.old.space(), regions) {
  marker.countLiveBytesIn(&regions);
}

ConcurrentCycle::ConcurrentCycle(Context context)
    : context_(std::move(context)),
      policy_(context_.policy),
      tenure_(context_.old.space()),
      // Only this collection's thread leaves the phase Idle, so an abort cannot go unnoticed.
      schedule_(
          policy_, context_.thread, [this] { return phase() != Phase::Idle; },
          [this] { return !context_.young.isOverHalfFull(); }) {
  concurrentCycle = this;
}

ConcurrentCycle::~ConcurrentCycle() { concurrentCycle = nullptr; }

bool ConcurrentCycle::run() {
  if (tools_ == nullptr && !makeTools()) return false;
  phase_ = Phase::Clearing;
  processorNanosAtStart_ = context_.thread.processorNanos();
  if (!clearMarks() || !mark() || !sweep()) return true;
  if (chooseRegions() && !(evacuate() && sweep())) return true;
  if (returnMemory()) schedule_.pause("resize", [&] { resizeAndEnd(); });
  return true;
}

// Once the marks are the bitmap's twin, a space commits them as it grows. So only what it has already is left to
// commit.
bool ConcurrentCycle::makeTools() {
  if (!ObjectBitmap::canReserve()) return false;
  tools_ = std::make_unique<Tools>(context_);
  policy_.bitmap().setTwin(&tools_->marks);
  if (std::ranges::all_of(policy_.spaces(), [&](Space* space) { return space->commitBitsIn(tools_->marks); }))
    return true;
  policy_.bitmap().setTwin(nullptr);
  return false;
}

// This also touches the pages that will hold marks, so that no pause has to wait for one.
bool ConcurrentCycle::clearMarks() {
  constexpr size_t kStepBytes = 8 * kMiB;
  const ObjectBitmap& marks = tools_->marks;
  const AddressRange extent = tenure_.extent();
  const Stripes steps{{extent.start, std::max(extent.end, staleMarksEnd_)}, kStepBytes};
  for (size_t i = 0; i < steps.count() && schedule_.proceed(); ++i) {
    const AddressRange step = steps[i];
    if (!tenure_.bitmap().isClear(step)) context_.thread.touch({marks.pagesOf(step)});
    marks.clear(step);
  }
  for (const Space* space : policy_.spaces()) {
    if (space != &tenure_) context_.thread.touch({marks.pagesOf(space->committed())});
  }
  return schedule_.proceed();
}

bool ConcurrentCycle::mark() {
  ConcurrentMarker& marker = tools_->marker;
  const Settings& settings = policy_.settings();
  const unsigned usualWorkers =
      settings[kMarkingThreads] != 0 ? settings[kMarkingThreads] : std::max(settings.threads / 4, 1U);
  const auto markSome = [&] {
    const unsigned workers = schedule_.isHurrying() ? settings.threads : usualWorkers;
    const bool hasCaughtUp = marker.markBeside(context_.thread.self(), workers, schedule_.stepDeadline());
    context_.pacer.noteProgress(marker.markedBytes());
    return !hasCaughtUp;
  };

  if (!schedule_.awaitMoment([] { return false; }) || !schedule_.pause("kickoff", [&] { kickOff(); })) return false;
  if (phase() == Phase::Marking) schedule_.beginPhase(ConcurrentPhase::Mark);
  CardWriters::Throttle throttle(context_.writers);
  for (unsigned tries = 0; phase() == Phase::Marking; ++tries) {
    // A program that keeps the marking from ending, but needs no room, is tried again only now and then.
    if (tries >= kMostTries && !mustFinish()) context_.thread.sleep(port::kNanosPerSecond);
    // The first catching up may leave many cards that changed while it ran, and the second leaves few.
    if (!schedule_.repeat(markSome) || !schedule_.awaitMoment(markSome)) return false;
    schedule_.pause("finish marking", [&] {
      tryToFinish(tries);
      // The first try meets all that was dirtied since the last scavenge, however slowly.
      if (hasTooManyCards_ && tries != 0) throttle.tighten();
    });
    if (hasTooManyCards_ && schedule_.awaitMoment([] { return false; }))
      schedule_.pauseToScavenge("clean cards", [&] { policy_.collectNurseryOrAll(); });
  }
  return schedule_.proceed();
}

bool ConcurrentCycle::mustFinish() const { return schedule_.isHurrying() || policy_.settings().stressesConcurrency; }

void ConcurrentCycle::tryToFinish(unsigned tries) {
  if (tries < kMostTries || !mustFinish()) return runIncrement([&] { return schedule_.incrementDeadline(); });
  Hooks::fire(hooks::ConcurrentHalted{"each increment finds too much that is new", false});
  runIncrement([] { return INT64_MAX; });
}

void ConcurrentCycle::kickOff() {
  request_ = context_.takeRequest();
  phase_ = Phase::Marking;
  kickoffNanos_ = port::monotonicNanos();
  markedInPauses_ = 0;
  Hooks::fire(hooks::ConcurrentKickoff{request_.reason, policy_.occupancy(), context_.pacer.bytesDuringMarking()});

  if (!hasReferencesLeft()) referenceLimit_ = PauseGoal(policy_.settings()).incrementNanos() / kNanosPerReference;
  // Only a whole region can be evacuated, and one object at the top would keep tenure from shrinking.
  if (isForIdleness()) tenure_.padTop(Regions::kRegionBytes);
  tools_->regions.reset(tenure_.extent());
  tools_->marker.setReferenceLimit(referenceLimit_);
  tools_->marker.start(policy_.globalScope(CollectionReason::Ordinary));
  runIncrement([] { return 0; });
}

void ConcurrentCycle::runIncrement(const std::function<int64_t()>& deadlineNanos) {
  ConcurrentMarker& marker = tools_->marker;
  policy_.checkHeapIfAsked("before an increment of marking");
  tenure_.noteNewObjects();
  const int64_t start = port::monotonicNanos();
  const size_t markedBefore = marker.markedBytes();
  const ConcurrentMarker::Outcome outcome = marker.runIncrement(policy_.spaces(), deadlineNanos);
  const bool isComplete = outcome == ConcurrentMarker::Outcome::Complete;
  hasTooManyCards_ = outcome == ConcurrentMarker::Outcome::TooManyCards;
  markedInPauses_ += marker.markedBytes() - markedBefore;
  Hooks::fire(hooks::MarkIncrementEnded{port::monotonicNanos() - start, markedInPauses_,
                                        marker.markedBytes() - markedInPauses_, marker.cardsScanned(), isComplete});
  if (isComplete) completeMarking();
}

// The nursery is emptied, because its dead objects may refer to old objects and to classes that are now gone.
void ConcurrentCycle::completeMarking() {
  schedule_.endPhase(tools_->marker.markedBytes() - markedInPauses_);
  policy_.checkMarksIfAsked(tools_->marks);
  const Policy::Cycle cycle(policy_, hooks::CycleKind::Global, Policy::Cycle::Start::InMidMarking);
  // If the backlog of references has not shrunk, longer pauses are better than a heap that grows for ever.
  if (hasReferencesLeft() && tools_->marker.referencesLeft() >= referencesLeft_) referenceLimit_ *= 2;
  referencesLeft_ = tools_->marker.referencesLeft();
  live_ = tools_->marker.complete();
  policy_.bitmap().swapWithTwin();
  staleMarksEnd_ = tenure_.extent().end;

  const hooks::ObjectVolume promoted = context_.young.promoteAll();
  live_ = {live_.objects + promoted.objects, live_.bytes + promoted.bytes};
  context_.writers.restartCount();
  hasTenureGrown_ = tenure_.extent().size() > extentAtLastEnd_;
  context_.old.beginSweep(live_.bytes);
  context_.pacer.learnFromMarking();
  context_.pacer.noteLive(live_);
  phase_ = Phase::Sweeping;
}

bool ConcurrentCycle::sweep() {
  const size_t bytes = tenure_.extent().size();
  schedule_.beginPhase(ConcurrentPhase::Sweep);
  schedule_.repeat([&] { return tenure_.sweepSome(); });
  schedule_.endPhase(bytes);
  return schedule_.proceed();
}

// False if tenure is not fragmented, or no region is worth evacuating.
bool ConcurrentCycle::chooseRegions() {
  constexpr size_t kLargeChunkBytes = 32 * kKiB;
  const Settings& settings = policy_.settings();
  const OldGeneration::Waste waste = context_.old.waste(liveBytesNow(), hasTenureGrown_);
  const size_t tolerated = std::max(kLeastWasteToEvacuate, tenure_.extent().size() / kExtentPerWasteToEvacuate);
  // Only large chunks hold whole pages that can go back to the system.
  const bool needsLargeChunks = isForIdleness() || waste.passedOverBytes > tolerated;
  const bool isForced = settings.stressesConcurrency || settings.compaction == Compaction::Always;
  if (settings.compaction == Compaction::Never || !(isForced || needsLargeChunks || waste.holeBytes > tolerated))
    return false;

  return tools_->evacuator.choose({.leastUsableBytes = needsLargeChunks ? kLargeChunkBytes : 0,
                                   .roomBytes = subtractOrZero(context_.young.tenureCeiling(), tenure_.used()) / 2,
                                   .takesDenseRegions = settings.stressesConcurrency},
                                  [&] { return schedule_.proceed(); });
}

bool ConcurrentCycle::evacuate() {
  Evacuator& evacuator = tools_->evacuator;
  const auto findSome = [&] { return evacuator.findSome(); };
  const size_t searchedBytes = tenure_.used();
  phase_ = Phase::Evacuating;
  evacuator.beginSearch();
  schedule_.beginPhase(ConcurrentPhase::FindReferences);
  schedule_.repeat(findSome);
  schedule_.endPhase(searchedBytes);
  CardWriters::Throttle throttle(context_.writers);
  for (unsigned failures = 0; phase() == Phase::Evacuating;) {
    // The candidates' free chunks are out of use, so the copies often go to fresh pages.
    constexpr size_t kMostCopiedInPause = 4 * kMiB;
    const size_t bytes =
        subtractOrZero(kMostCopiedInPause + context_.young.expectedPromotion(), tenure_.freeList().bytes());
    context_.thread.touch({tenure_.commitAhead(bytes, context_.young.tenureCeiling()), &tenure_});
    if (!schedule_.awaitMoment(findSome)) return false;
    schedule_.pauseToScavenge("evacuate", [&] { failures = evacuateSome(throttle, failures) ? 0 : failures + 1; });
  }
  return schedule_.proceed();
}

// False if the pause could only scavenge, because too many cards must be searched first.
bool ConcurrentCycle::evacuateSome(CardWriters::Throttle& throttle, unsigned failures) {
  Evacuator& evacuator = tools_->evacuator;
  const size_t cards = evacuator.cardsToSearch() + context_.writers.cardsDirtied();
  const bool hasTooManyCards = cards > PauseGoal(policy_.settings()).cardsPerIncrement() && failures < kMostTries;
  if (hasTooManyCards && failures != 0) throttle.tighten();
  // This may escalate to a global collection, which aborts this one.
  policy_.collectNurseryOrAll();
  if (hasTooManyCards || phase() != Phase::Evacuating) return false;
  Hooks::fire(evacuator.evacuate(policy_.spaces(), policy_.pins(), context_.young.tenureCeiling(),
                                 schedule_.incrementDeadline()));
  policy_.checkHeapIfAsked("after an evacuation");
  if (evacuator.regionsLeft() != 0) return true;
  evacuator.end();
  context_.young.forgetTenureBuffers();
  tenure_.beginSweep(liveBytesNow());
  phase_ = Phase::Sweeping;
  return true;
}

// Giving pages back takes too long for a pause. An idle process gives back every free page, and a busy one those that
// it is unlikely to need before its next collection.
bool ConcurrentCycle::returnMemory() {
  const AddressRange extent = tenure_.extent();
  returned_ = {};
  keptBytes_ = isForIdleness() ? 0 : port::alignUp(context_.old.mostBytesWorthKeeping(), port::kHugePageSize);
  if (policy_.keepsPages() || keptBytes_ >= extent.size()) return schedule_.proceed();
  std::optional<MemoryReturn> measured;
  if (isForIdleness()) measured.emplace(returned_);
  const Stripes steps{{extent.start + keptBytes_, extent.end}, port::kHugePageSize};
  for (size_t i = 0; i < steps.count() && schedule_.proceed(); ++i) tenure_.freeList().discardPages(steps[i]);
  if (isForIdleness() && schedule_.proceed())
    tools_->marks.discard({extent.start, std::exchange(staleMarksEnd_, extent.start)});
  return schedule_.proceed();
}

void ConcurrentCycle::resizeAndEnd() {
  tenure_.trimTop();
  context_.old.noteConcurrentCollection(live_.bytes, context_.thread.processorNanos() - processorNanosAtStart_);
  // An idle process keeps as little headroom as System.gc() leaves.
  context_.old.resize({.reason = isForIdleness() ? CollectionReason::Explicit : CollectionReason::Ordinary,
                       .wasFull = request_.purpose == Purpose::MakeRoom,
                       .spareBytes = kPromotionsToLeaveRoomFor * context_.young.expectedPromotion(),
                       .isConcurrent = true,
                       .keptBytes = keptBytes_,
                       .newBytes = context_.pacer.enteredSinceMarking()},
                      context_.young.tenureCeiling());
  if (isForIdleness() && !policy_.keepsPages()) {
    {
      const MemoryReturn measured(returned_);
      context_.young.shrink();
      for (Space* space : policy_.spaces()) space->discardAboveTop();
    }
    Hooks::fire(returned_);
  }
  policy_.touchPagesIfAsked();
  end();
}

void ConcurrentCycle::end() {
  extentAtLastEnd_ = tenure_.extent().size();
  phase_ = Phase::Idle;
  Hooks::fire(
      hooks::ConcurrentEnded{port::monotonicNanos() - kickoffNanos_, schedule_.takePacedNanos(), policy_.occupancy()});
}

void ConcurrentCycle::noteCleanedCards(std::span<const AddressRange> cards) {
  if (phase() == Phase::Marking) tools_->marker.rescanLater(cards);
  if (phase() == Phase::Evacuating) tools_->evacuator.searchLater(cards);
}

void ConcurrentCycle::noteScavenge(const ScavengeResult& result) {
  noteCleanedCards(result.dirtyCards);
  if (phase() == Phase::Evacuating) tools_->evacuator.searchLater(result.promotedCards);
}

void ConcurrentCycle::abort(const char* reason) {
  referencesLeft_ = 0;
  if (phase() == Phase::Clearing) phase_ = Phase::Idle;
  if (phase() == Phase::Idle) return;
  schedule_.endPhase(0);
  Hooks::fire(hooks::ConcurrentHalted{reason, true});
  if (phase() == Phase::Marking) {
    tools_->marker.abandon();
    staleMarksEnd_ = tenure_.extent().end;
  }
  tools_->evacuator.end();
  end();
}

// At most: what the marking found, and all that has entered tenure since.
size_t ConcurrentCycle::liveBytesNow() const { return live_.bytes + context_.pacer.enteredSinceMarking(); }

}  // namespace gc
