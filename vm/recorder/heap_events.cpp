// The events of allocation and of the collector. A "garbage collection" is a cycle, or a whole concurrent collection
// with the cycles in its own pauses.
#include <algorithm>
#include <optional>
#include <utility>

#include "gc/heap.h"
#include "hooks/allocation_events.h"
#include "hooks/gc_events.h"
#include "hooks/listen_if.h"
#include "port/address_map.h"
#include "vm/logging/collection_cause.h"
#include "vm/logging/collection_numbers.h"
#include "vm/logging/concurrent_step.h"
#include "vm/model/vm.h"
#include "vm/recorder/clock.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/event_types.h"
#include "vm/support/arena.h"

namespace vm::recorder {
namespace {

using hooks::listenIf;

void listenToAllocation();
void listen();

VM_RECORDER_EVENT EventType allocationSample{"jdk.ObjectAllocationSample", {.listen = listenToAllocation}};

VM_RECORDER_EVENT EventType collection{"jdk.GarbageCollection", {.listen = listen}};
VM_RECORDER_EVENT EventType youngCollection{"jdk.YoungGarbageCollection", {.listen = listen}};
VM_RECORDER_EVENT EventType oldCollection{"jdk.OldGarbageCollection", {.listen = listen}};
VM_RECORDER_EVENT EventType systemGc{"jdk.SystemGC", {.listen = listen}};
VM_RECORDER_EVENT EventType failedAllocation{"jdk.AllocationRequiringGC", {.listen = listen}};
VM_RECORDER_EVENT EventType pause{"jdk.GCPhasePause", {.listen = listen}};
VM_RECORDER_EVENT EventType phase{"jdk.GCPhasePauseLevel1", {.listen = listen}};
VM_RECORDER_EVENT EventType concurrentPhase{"jdk.GCPhaseConcurrent", {.listen = listen}};
VM_RECORDER_EVENT EventType cpuTime{"jdk.GCCPUTime", {.listen = listen}};
VM_RECORDER_EVENT EventType references{"jdk.GCReferenceStatistics", {.listen = listen}};
VM_RECORDER_EVENT EventType heapSummary{"jdk.GCHeapSummary", {.listen = listen}};
VM_RECORDER_EVENT EventType metadataSummary{"jdk.MetaspaceSummary", {.listen = listen}};

// A sample that the throttle holds back adds its weight to the thread's next, so the weights still sum to all that the
// thread has allocated.
void onAllocation(hooks::AllocationSampled& event) {
  static constinit thread_local uint64_t weight = 0;
  weight += event.weight;
  if (allocationSample.throttle.admits())
    allocationSample.write({{"objectClass", describe(*event.type)}, {"weight", std::exchange(weight, 0)}});
}

void listenToAllocation() { listenIf<hooks::AllocationSampled, onAllocation>(allocationSample.isOn()); }

// No two of the collector's events fire at once, so these need no lock.
struct Pause {
  ConstantRef thread;  // described at the start, because the heap cannot be read during a cycle
  std::string_view cause;
  int64_t nanosToStop = 0;  // counts towards the first cycle
  uint64_t cycleId = 0;
  bool isUnderWay = false;
  bool hasCycle = false;
  unsigned tenureAge = 0;
};

struct ConcurrentCollection {
  ConstantRef thread;  // the collector's own, once it has been seen
  const char* cause = logging::kConcurrentCause;
  int64_t sumOfPauses = 0;
  int64_t longestPause = 0;
  std::optional<int64_t> startTicks;  // set once it has ended, if that was in one of its own pauses
};

struct State {
  logging::CollectionNumbers numbers;
  logging::ConcurrentStep step;
  Pause pause;
  ConcurrentCollection concurrent;
};

State& state() {
  static auto& state = *new State;
  return state;
}

Pause& current() { return state().pause; }
bool isConcurrentStep() { return state().step.isUnderWay(); }

// The collector's own thread, unless a pause of another thread has cut its work short before it was seen.
ConstantRef concurrentThread() {
  if (state().concurrent.thread != nullptr) return state().concurrent.thread;
  return current().isUnderWay ? current().thread : describeCurrentThread(Thread::current());
}

void writeCollection(const char* name, const ConstantRef& thread, uint64_t id, std::string_view cause, int64_t nanos,
                     int64_t sumOfPauses, int64_t longestPause) {
  if (!collection.wants(nanos)) return;
  collection.write({{"eventThread", thread},
                    {"gcId", id},
                    {"name", name},
                    {"cause", cause},
                    {"sumOfPauses", sumOfPauses},
                    {"longestPause", longestPause}},
                   nanos);
}

void writePause(int64_t nanos) {
  if (pause.wants(nanos))
    pause.write({{"eventThread", current().thread}, {"gcId", current().cycleId}, {"name", "GC Pause"}}, nanos);
}

void finishConcurrent(int64_t nanos) {
  const uint64_t id = state().numbers.ofConcurrent();
  const ConcurrentCollection& ended = state().concurrent;
  if (oldCollection.wants(nanos)) oldCollection.write({{"gcId", id}}, nanos);
  writeCollection("concurrent", concurrentThread(), id, ended.cause, nanos, ended.sumOfPauses, ended.longestPause);
  state().numbers.endConcurrent();
  state().concurrent = {};
}

void onPauseStarted(hooks::PauseStarted& event) {
  state().step.note(event);
  current() = {.thread = describeCurrentThread(Thread::current()),
               .cause = logging::causeOf(event),
               .nanosToStop = event.nanosToStop,
               .cycleId = isConcurrentStep() ? state().numbers.ofConcurrent() : state().numbers.next(),
               .isUnderWay = true};
  if (event.bytesRequested > 0 && failedAllocation.isOn())
    failedAllocation.write({{"gcId", current().cycleId}, {"size", event.bytesRequested}});
}

void onPauseEnded(hooks::PauseEnded& event) {
  if (isConcurrentStep() || !current().hasCycle) writePause(event.nanos);
  if (ConcurrentCollection& concurrent = state().concurrent; isConcurrentStep()) {
    concurrent.sumOfPauses += event.nanos;
    concurrent.longestPause = std::max(concurrent.longestPause, event.nanos);
    if (concurrent.startTicks) finishConcurrent(ticksNow() - *concurrent.startTicks);
  }
  state().step.note(event);
  current().isUnderWay = false;
}

void onExplicitCollection(hooks::ExplicitCollectionEnded& event) {
  if (systemGc.wants(event.nanos)) systemGc.write({{"invokedConcurrent", event.wasConcurrent}}, event.nanos);
}

void summarize(uint64_t id, const char* when, const hooks::HeapOccupancy& occupancy) {
  if (heapSummary.isOn()) {
    const uintptr_t start = port::kWidestHeapRange.start;
    const size_t maxBytes = theVm.heap->settings().maxBytes;
    heapSummary.write({{"gcId", id},
                       {"when", when},
                       {"heapSpace.start", start},
                       {"heapSpace.committedEnd", start + occupancy.total()},
                       {"heapSpace.committedSize", occupancy.total()},
                       {"heapSpace.reservedEnd", start + maxBytes},
                       {"heapSpace.reservedSize", maxBytes},
                       {"heapUsed", occupancy.used()}});
  }
  if (!metadataSummary.isOn()) return;
  const size_t used = metadataBytesInUse();
  const size_t reserved = port::kMetadataRange.size();
  metadataSummary.write({{"gcId", id},
                         {"when", when},
                         {"metaspace.committed", used},
                         {"metaspace.used", used},
                         {"metaspace.reserved", reserved},
                         {"dataSpace.committed", used},
                         {"dataSpace.used", used},
                         {"dataSpace.reserved", reserved}});
}

void onCycleStarted(hooks::CycleStarted& event) {
  current().hasCycle = true;
  if (isConcurrentStep()) return;
  current().cycleId = state().numbers.take();
  summarize(current().cycleId, "Before GC", event.occupancy);
}

void onCycleEnded(hooks::CycleEnded& event) {
  Pause& now = current();
  if (isConcurrentStep()) return;
  const uint64_t id = now.cycleId;
  const bool isScavenge = event.kind == hooks::CycleKind::Scavenge;
  const int64_t nanos = event.nanos + std::exchange(now.nanosToStop, 0);
  writePause(nanos);
  if (const EventType& type = isScavenge ? youngCollection : oldCollection; type.wants(nanos))
    type.write({{"gcId", id}, {"tenuringThreshold", now.tenureAge}}, nanos);
  if (cpuTime.isOn()) {
    cpuTime.write(
        {{"gcId", id}, {"userTime", event.userNanos}, {"systemTime", event.systemNanos}, {"realTime", event.nanos}});
  }
  summarize(id, "After GC", event.occupancy);
  writeCollection(isScavenge ? "scavenge" : "global", now.thread, id, now.cause, nanos, nanos, nanos);
}

void onEscalated(hooks::ScavengeEscalated& event) { state().step.note(event); }

void onKickoff(hooks::ConcurrentKickoff& event) {
  const uint64_t id = state().numbers.ofConcurrent();
  state().concurrent.cause = logging::causeOfRequest(event.reason, logging::kConcurrentCause);
  summarize(id, "Before GC", event.occupancy);
}

void onConcurrentPhaseStarted(hooks::ConcurrentPhaseStarted& /*event*/) {
  state().concurrent.thread = describeCurrentThread(Thread::current());
}

void onConcurrentPhaseEnded(hooks::ConcurrentPhaseEnded& event) {
  if (!concurrentPhase.wants(event.nanos)) return;
  concurrentPhase.write({{"eventThread", concurrentThread()},
                         {"gcId", state().numbers.ofConcurrent()},
                         {"name", logging::nameOf(event.phase)}},
                        event.nanos);
}

void onConcurrentEnded(hooks::ConcurrentEnded& event) {
  summarize(state().numbers.ofConcurrent(), "After GC", event.occupancy);
  if (isConcurrentStep()) {
    state().concurrent.startTicks = ticksNow() - event.nanos;
  } else {
    finishConcurrent(event.nanos);
  }
}

void recordPhase(const char* name, int64_t nanos) {
  if (phase.wants(nanos))
    phase.write({{"eventThread", current().thread}, {"gcId", current().cycleId}, {"name", name}}, nanos);
}

void recordReferences(const hooks::WeakCounts& counts) {
  if (!references.isOn()) return;
  for (const auto& [kind, count] : {std::pair{"Soft reference", counts.soft},
                                    {"Weak reference", counts.weak},
                                    {"Final reference", counts.finalizable},
                                    {"Phantom reference", counts.phantom}})
    references.write({{"gcId", current().cycleId}, {"type", kind}, {"count", count.candidates}});
}

void onScavenged(hooks::ScavengeEnded& event) {
  current().tenureAge = event.tenureAge;
  recordPhase("Scavenge", event.nanos);
  recordReferences(event.weak);
}

void onMarked(hooks::MarkEnded& event) {
  recordPhase("Mark", event.nanos);
  recordReferences(event.weak);
}

void onUnloaded(hooks::ClassUnloadingEnded& event) { recordPhase("Unload classes", event.nanos); }
void onSwept(hooks::SweepEnded& event) { recordPhase("Sweep", event.nanos); }
void onNurseryEmptied(hooks::NurseryEmptied& event) { recordPhase("Empty nursery", event.nanos); }
void onCompacted(hooks::CompactionEnded& event) { recordPhase("Compact", event.nanos); }
void onOwnPhase(hooks::PhaseEnded& event) { recordPhase(event.name, event.nanos); }
void onIncrement(hooks::MarkIncrementEnded& event) { recordPhase("Mark from the roots", event.nanos); }
void onEvacuated(hooks::RegionsEvacuated& event) { recordPhase("Evacuate regions", event.nanos); }

// A Running thread calls this, so no pause is under way, and each pause is seen either whole or not at all.
// The collector's own thread may fire events meanwhile, between pauses. So the state is reset only before the listeners
// are added, and none of them relies on having heard the earlier events of a concurrent collection.
void listen() {
  const EventType* types[] = {&collection,       &youngCollection, &oldCollection,   &systemGc,
                              &failedAllocation, &pause,           &phase,           &cpuTime,
                              &references,       &heapSummary,     &metadataSummary, &concurrentPhase};
  const bool isAnyOn = std::ranges::any_of(types, &EventType::isOn);
  // The concurrent collection that was under way when the listeners were last removed may have ended since.
  static constinit bool isListening = false;
  if (!std::exchange(isListening, isAnyOn) && isAnyOn) {
    state().numbers.endConcurrent();
    state().concurrent = {};
  }
  listenIf<hooks::PauseStarted, onPauseStarted>(isAnyOn);
  listenIf<hooks::PauseEnded, onPauseEnded>(isAnyOn);
  listenIf<hooks::CycleStarted, onCycleStarted>(isAnyOn);
  listenIf<hooks::CycleEnded, onCycleEnded>(isAnyOn);
  listenIf<hooks::ScavengeEnded, onScavenged>(isAnyOn);
  listenIf<hooks::MarkEnded, onMarked>(isAnyOn);
  listenIf<hooks::ScavengeEscalated, onEscalated>(isAnyOn);
  listenIf<hooks::ConcurrentKickoff, onKickoff>(isAnyOn);
  listenIf<hooks::ConcurrentPhaseStarted, onConcurrentPhaseStarted>(isAnyOn);
  listenIf<hooks::ConcurrentPhaseEnded, onConcurrentPhaseEnded>(isAnyOn);
  listenIf<hooks::ConcurrentEnded, onConcurrentEnded>(isAnyOn);
  listenIf<hooks::ExplicitCollectionEnded, onExplicitCollection>(systemGc.isOn());
  listenIf<hooks::MarkIncrementEnded, onIncrement>(phase.isOn());
  listenIf<hooks::PhaseEnded, onOwnPhase>(phase.isOn());
  listenIf<hooks::RegionsEvacuated, onEvacuated>(phase.isOn());
  listenIf<hooks::ClassUnloadingEnded, onUnloaded>(phase.isOn());
  listenIf<hooks::SweepEnded, onSwept>(phase.isOn());
  listenIf<hooks::NurseryEmptied, onNurseryEmptied>(phase.isOn());
  listenIf<hooks::CompactionEnded, onCompacted>(phase.isOn());
}

}  // namespace
}  // namespace vm::recorder
