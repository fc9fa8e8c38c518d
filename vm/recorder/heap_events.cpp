// The events of allocation and of the collector. Each cycle of the collector is one "garbage collection".
#include <algorithm>
#include <utility>

#include "gc/heap.h"
#include "hooks/allocation_events.h"
#include "hooks/gc_events.h"
#include "hooks/listen_if.h"
#include "port/address_map.h"
#include "vm/logging/collection_cause.h"
#include "vm/model/vm.h"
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

// Only the collecting thread uses this, while the world is stopped.
struct Pause {
  ConstantRef thread;  // described at the start, because the heap cannot be read during a cycle
  std::string_view cause;
  int64_t nanosToStop = 0;  // counts towards the first cycle
  uint64_t cycleId = 0;
  unsigned tenureAge = 0;
};

Pause& current() {
  static auto& pause = *new Pause;
  return pause;
}

uint64_t cyclesSoFar() {
  const gc::Statistics statistics = theVm.heap->statistics();
  return statistics.scavenges.count + statistics.globals.count;
}

void onPauseStarted(hooks::PauseStarted& event) {
  current() = {describeCurrentThread(Thread::current()), logging::causeOf(event), event.nanosToStop, cyclesSoFar()};
  if (event.bytesRequested > 0 && failedAllocation.isOn())
    failedAllocation.write({{"gcId", current().cycleId}, {"size", event.bytesRequested}});
}

void onPauseEnded(hooks::PauseEnded& event) {
  if (current().cause == "System.gc()" && systemGc.wants(event.nanos))
    systemGc.write({{"invokedConcurrent", false}}, event.nanos);
}

void summarize(const char* when, const hooks::HeapOccupancy& occupancy) {
  if (heapSummary.isOn()) {
    const uintptr_t start = port::kHeapRange.start;
    const size_t maxBytes = theVm.heap->settings().maxBytes;
    heapSummary.write({{"gcId", current().cycleId},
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
  metadataSummary.write({{"gcId", current().cycleId},
                         {"when", when},
                         {"metaspace.committed", used},
                         {"metaspace.used", used},
                         {"metaspace.reserved", reserved},
                         {"dataSpace.committed", used},
                         {"dataSpace.used", used},
                         {"dataSpace.reserved", reserved}});
}

void onCycleStarted(hooks::CycleStarted& event) { summarize("Before GC", event.occupancy); }

void onCycleEnded(hooks::CycleEnded& event) {
  Pause& state = current();
  const uint64_t id = state.cycleId;
  const bool isScavenge = event.kind == hooks::CycleKind::Scavenge;
  const int64_t nanos = event.nanos + std::exchange(state.nanosToStop, 0);
  if (pause.wants(nanos)) pause.write({{"eventThread", state.thread}, {"gcId", id}, {"name", "GC Pause"}}, nanos);
  if (const EventType& type = isScavenge ? youngCollection : oldCollection; type.wants(nanos))
    type.write({{"gcId", id}, {"tenuringThreshold", state.tenureAge}}, nanos);
  if (cpuTime.isOn()) {
    cpuTime.write(
        {{"gcId", id}, {"userTime", event.userNanos}, {"systemTime", event.systemNanos}, {"realTime", event.nanos}});
  }
  summarize("After GC", event.occupancy);
  if (collection.wants(nanos)) {
    collection.write({{"eventThread", state.thread},
                      {"gcId", id},
                      {"name", isScavenge ? "scavenge" : "global"},
                      {"cause", state.cause},
                      {"sumOfPauses", nanos},
                      {"longestPause", nanos}},
                     nanos);
  }
  ++state.cycleId;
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

// A Running thread calls this, so no pause is under way, and each pause is seen either whole or not at all.
void listen() {
  const EventType* types[] = {&collection, &youngCollection, &oldCollection, &systemGc,    &failedAllocation, &pause,
                              &phase,      &cpuTime,         &references,    &heapSummary, &metadataSummary};
  const bool isAnyOn = std::ranges::any_of(types, &EventType::isOn);
  listenIf<hooks::PauseStarted, onPauseStarted>(isAnyOn);
  listenIf<hooks::PauseEnded, onPauseEnded>(isAnyOn);
  listenIf<hooks::CycleStarted, onCycleStarted>(isAnyOn);
  listenIf<hooks::CycleEnded, onCycleEnded>(isAnyOn);
  listenIf<hooks::ScavengeEnded, onScavenged>(isAnyOn);
  listenIf<hooks::MarkEnded, onMarked>(isAnyOn);
  listenIf<hooks::ClassUnloadingEnded, onUnloaded>(phase.isOn());
  listenIf<hooks::SweepEnded, onSwept>(phase.isOn());
  listenIf<hooks::NurseryEmptied, onNurseryEmptied>(phase.isOn());
  listenIf<hooks::CompactionEnded, onCompacted>(phase.isOn());
}

}  // namespace
}  // namespace vm::recorder
