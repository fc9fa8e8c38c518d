// The collector's lines. Their words are those of HotSpot's serial collector, and G1's for a concurrent collection,
// because that is what GCViewer and other readers of logs understand:
//
//   GC(7) Pause Young (Allocation Failure) 9M->5M(18M) 0.731ms
#include <fmt/core.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "gc/heap.h"
#include "hooks/gc_events.h"
#include "hooks/listen_if.h"
#include "hooks/process_events.h"
#include "port/time.h"
#include "vm/logging/collection_cause.h"
#include "vm/logging/collection_numbers.h"
#include "vm/logging/concurrent_step.h"
#include "vm/logging/sources.h"
#include "vm/model/vm.h"
#include "vm/runtime/process.h"

namespace vm::logging {
namespace {

// No two of the collector's events fire at once, so these need no lock.
struct {
  uint64_t number = 0;  // of the collection
  std::string_view cause;
  int64_t nanosToStop = 0;
  int64_t lastPauseEnd = 0;
  bool isUnderWay = false;  // false if the log was turned on in the middle of the pause
  bool hasCycle = false;
  std::string_view stepName;
  std::optional<int64_t> nanosOfEndedCollection;  // whose last line must follow that of this, its last step
  hooks::HeapOccupancy before{};
} pause;
CollectionNumbers numbers;
ConcurrentStep step;  // has one line for all that it does

constexpr std::string_view kInitialMark = "Initial Mark";
constexpr int kKiB = 10;
constexpr int kMiB = 20;

double millis(int64_t nanos) { return static_cast<double>(nanos) / port::kNanosPerMilli; }
double seconds(int64_t nanos) { return static_cast<double>(nanos) / port::kNanosPerSecond; }

template <typename... Arguments>
void lineOf(uint64_t number, std::string_view tags, Level level, fmt::format_string<Arguments...> format,
            Arguments&&... arguments) {
  if (isOn(tags, level))
    write(tags, level, fmt::format("GC({}) {}", number, fmt::format(format, std::forward<Arguments>(arguments)...)));
}

template <typename... Arguments>
void line(std::string_view tags, Level level, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (pause.isUnderWay) lineOf(pause.number, tags, level, format, std::forward<Arguments>(arguments)...);
}

std::string_view nameOf(hooks::CycleKind kind) { return kind == hooks::CycleKind::Scavenge ? "Young" : "Full"; }

void onHeapCreated(const hooks::HeapCreated& event) {
  write("gc", Level::Info, fmt::format("Using {}", event.policy));
  write("gc,init", Level::Info,
        fmt::format("Heap Initial Capacity: {}M\nHeap Max Capacity: {}M\nParallel Workers: {}",
                    event.initialBytes >> kMiB, event.maxBytes >> kMiB, event.threads));
}

void onPauseStarted(const hooks::PauseStarted& event) {
  pause.isUnderWay = true;
  pause.cause = causeOf(event);
  pause.nanosToStop = event.nanosToStop;
  step.note(event);
  pause.hasCycle = false;
  pause.stepName = "Cleanup";
  pause.number = step.isUnderWay() ? numbers.ofConcurrent() : numbers.next();
}

void summaryLine(std::string_view name, const hooks::HeapOccupancy& after, int64_t nanos) {
  line("gc", Level::Info, "Pause {} ({}) {}M->{}M({}M) {:.3f}ms", name, pause.cause, pause.before.used() >> kMiB,
       after.used() >> kMiB, after.total() >> kMiB, millis(nanos));
}

void onCycleStarted(const hooks::CycleStarted& event) {
  if (!std::exchange(pause.hasCycle, true) || !step.isUnderWay()) pause.before = event.occupancy;
  if (event.kind == hooks::CycleKind::Scavenge) pause.stepName = nameOf(event.kind);
  if (step.isUnderWay()) return;
  pause.number = numbers.take();
  line("gc,start", Level::Info, "Pause {} ({})", nameOf(event.kind), pause.cause);
}

void onCycleEnded(const hooks::CycleEnded& event) {
  if (step.isUnderWay()) return;
  const hooks::HeapOccupancy& before = pause.before;
  const hooks::HeapOccupancy& after = event.occupancy;
  line("gc,heap", Level::Info, "DefNew: {}K->{}K({}K)", before.nurseryUsed >> kKiB, after.nurseryUsed >> kKiB,
       after.nurseryTotal >> kKiB);
  line("gc,heap", Level::Info, "Tenured: {}K->{}K({}K)", before.tenureUsed >> kKiB, after.tenureUsed >> kKiB,
       after.tenureTotal >> kKiB);
  summaryLine(nameOf(event.kind), after, event.nanos);
  line("gc,cpu", Level::Info, "User={:.2f}s Sys={:.2f}s Real={:.2f}s", seconds(event.userNanos),
       seconds(event.systemNanos), seconds(event.nanos));
}

void lastLineOfConcurrent(uint64_t number, int64_t nanos) {
  lineOf(number, "gc", Level::Info, "Concurrent Mark Cycle {:.3f}ms", millis(nanos));
}

void onPauseEnded(const hooks::PauseEnded& event) {
  if (!pause.hasCycle) pause.before = event.occupancy;
  if (step.isUnderWay() || !pause.hasCycle)
    summaryLine(pause.stepName, event.occupancy, event.nanos - pause.nanosToStop);
  step.note(event);
  if (const auto nanos = std::exchange(pause.nanosOfEndedCollection, {})) lastLineOfConcurrent(pause.number, *nanos);
  const int64_t now = port::monotonicNanos();
  const int64_t sinceLast = now - event.nanos - std::max(pause.lastPauseEnd, process.startNanos);
  pause.lastPauseEnd = now;
  if (!std::exchange(pause.isUnderWay, false) || !isOn("safepoint")) return;
  write(
      "safepoint", Level::Info,
      fmt::format(R"(Safepoint "Collection", Time since last: {} ns, Reaching safepoint: {} ns, At safepoint: {} ns, )"
                  "Total: {} ns",
                  sinceLast, pause.nanosToStop, event.nanos - pause.nanosToStop, event.nanos));
}

void onScavengeEnded(const hooks::ScavengeEnded& event) {
  line("gc,age", Level::Debug, "Tenuring threshold {}, survived {}K, promoted {}K", event.tenureAge,
       event.survived.bytes >> kKiB, event.promoted.bytes >> kKiB);
}

void phase(std::string_view name, int64_t nanos) {
  line("gc,phases", Level::Debug, "{} {:.3f}ms", name, millis(nanos));
}
void onMarkEnded(const hooks::MarkEnded& event) { phase("Mark", event.nanos); }
void onUnloadingEnded(const hooks::ClassUnloadingEnded& event) { phase("Class Unloading", event.nanos); }
void onSweepEnded(const hooks::SweepEnded& event) { phase("Sweep", event.nanos); }
void onNurseryEmptied(const hooks::NurseryEmptied& event) { phase("Empty Nursery", event.nanos); }

void onOwnPhaseEnded(const hooks::PhaseEnded& event) {
  phase(fmt::format("{} ({} objects, {}K)", event.name, event.volume.objects, event.volume.bytes >> kKiB), event.nanos);
}

void onCompactionEnded(const hooks::CompactionEnded& event) {
  line("gc,ergo", Level::Info, "Compacted: {}", event.reason);
  phase("Compact", event.nanos);
}

void onResized(const hooks::HeapResized& event) {
  line("gc,ergo", Level::Info, "Resized {} from {}K to {}K: {}", event.isNursery ? "the nursery" : "tenure",
       event.oldBytes >> kKiB, event.newBytes >> kKiB, event.reason);
}

void onEscalated(const hooks::ScavengeEscalated& event) {
  step.note(event);
  line("gc,ergo", Level::Info, "A full collection follows: {}", event.reason);
}

void onKickoff(const hooks::ConcurrentKickoff& event) {
  const uint64_t number = numbers.ofConcurrent();
  pause.stepName = kInitialMark;
  lineOf(number, "gc,ergo", Level::Info, "Marking starts: {}; tenure has {}K in use of {}K, and is to keep {}K free",
         event.reason, event.occupancy.tenureUsed >> kKiB, event.occupancy.tenureTotal >> kKiB,
         event.thresholdFreeBytes >> kKiB);
  lineOf(number, "gc", Level::Info, "Concurrent Mark Cycle");
}

void onIncrementEnded(const hooks::MarkIncrementEnded& event) {
  if (event.isComplete || pause.stepName != kInitialMark) pause.stepName = "Remark";
  lineOf(numbers.ofConcurrent(), "gc,marking", Level::Info,
         "Marking is {}: {}K in pauses, {}K concurrently, {} cards rescanned {:.3f}ms",
         event.isComplete ? "complete" : "to go on", event.markedInPauses >> kKiB, event.markedConcurrently >> kKiB,
         event.cardsRescanned, millis(event.nanos));
}

void onHalted(const hooks::ConcurrentHalted& event) {
  lineOf(numbers.ofConcurrent(), "gc,ergo", Level::Info, "Concurrent marking is {}: {}",
         event.isAborted ? "abandoned" : "finished in a pause", event.reason);
}

void onPhaseStarted(const hooks::ConcurrentPhaseStarted& event) {
  lineOf(numbers.ofConcurrent(), "gc,marking", Level::Info, "{}", logging::nameOf(event.phase));
}

void onPhaseEnded(const hooks::ConcurrentPhaseEnded& event) {
  lineOf(numbers.ofConcurrent(), "gc,marking", Level::Info, "{} ({}K in {:.3f}ms of work) {:.3f}ms",
         logging::nameOf(event.phase), event.bytes >> kKiB, millis(event.workNanos), millis(event.nanos));
}

void onEvacuated(const hooks::RegionsEvacuated& event) {
  pause.stepName = "Mixed";
  line("gc,ergo", Level::Info, "Evacuated {}K; regions: {} done, {} left", event.moved.bytes >> kKiB, event.regions,
       event.regionsLeft);
  phase("Evacuate", event.nanos);
}

void onConcurrentEnded(const hooks::ConcurrentEnded& event) {
  const uint64_t number = numbers.ofConcurrent();
  numbers.endConcurrent();
  if (event.pacedNanos != 0)
    lineOf(number, "gc,ergo", Level::Info, "Allocating threads waited {:.3f}ms", millis(event.pacedNanos));
  lineOf(number, "gc,marking", Level::Info, "Tenure after the collection: {}K({}K)", event.occupancy.tenureUsed >> kKiB,
         event.occupancy.tenureTotal >> kKiB);
  if (step.isUnderWay()) {
    pause.nanosOfEndedCollection = event.nanos;
  } else {
    lastLineOfConcurrent(number, event.nanos);
  }
}

void onMemoryReturned(const hooks::MemoryReturned& event) {
  if (isOn("gc,ergo"))
    write("gc,ergo", Level::Info,
          fmt::format("Returned {}K to the system {:.3f}ms", event.bytes >> kKiB, millis(event.nanos)));
}

void onExit(const hooks::VmExiting& /*event*/) {
  if (theVm.heap == nullptr) return;
  const gc::Usage heap = theVm.heap->statistics().heap;
  write("gc,heap,exit", Level::Info,
        fmt::format("Heap\n total {}K, used {}K", heap.committed >> kKiB, heap.used >> kKiB));
}

bool startAll() {
  using namespace hooks;
  // PauseStarted is last, so that a pause that is under way by then is left out as a whole.
  return listenIf<HeapCreated, onHeapCreated>(true) && listenIf<CycleStarted, onCycleStarted>(true) &&
         listenIf<CycleEnded, onCycleEnded>(true) && listenIf<PauseEnded, onPauseEnded>(true) &&
         listenIf<ScavengeEnded, onScavengeEnded>(true) && listenIf<MarkEnded, onMarkEnded>(true) &&
         listenIf<ClassUnloadingEnded, onUnloadingEnded>(true) && listenIf<SweepEnded, onSweepEnded>(true) &&
         listenIf<NurseryEmptied, onNurseryEmptied>(true) && listenIf<CompactionEnded, onCompactionEnded>(true) &&
         listenIf<PhaseEnded, onOwnPhaseEnded>(true) && listenIf<HeapResized, onResized>(true) &&
         listenIf<ScavengeEscalated, onEscalated>(true) && listenIf<ConcurrentKickoff, onKickoff>(true) &&
         listenIf<MarkIncrementEnded, onIncrementEnded>(true) && listenIf<ConcurrentHalted, onHalted>(true) &&
         listenIf<ConcurrentPhaseStarted, onPhaseStarted>(true) && listenIf<ConcurrentPhaseEnded, onPhaseEnded>(true) &&
         listenIf<RegionsEvacuated, onEvacuated>(true) && listenIf<ConcurrentEnded, onConcurrentEnded>(true) &&
         listenIf<MemoryReturned, onMemoryReturned>(true) && listenIf<VmExiting, onExit>(true) &&
         listenIf<PauseStarted, onPauseStarted>(true);
}

constexpr Source kSources[] = {
    {"gc", Level::Info, "each collection: its cause, the heap before and after, and its time", startAll},
    {"gc,init", Level::Info, "the heap's limits", startAll},
    {"gc,start", Level::Info, "the start of each collection", startAll},
    {"gc,heap", Level::Info, "the nursery (DefNew) and tenure, before and after", startAll},
    {"gc,cpu", Level::Info, "the processor time of each collection", startAll},
    {"gc,ergo", Level::Info,
     "why the heap is resized or compacted, marking starts or stops, or a scavenge is not enough", startAll},
    {"gc,marking", Level::Info, "the phases of a concurrent collection", startAll},
    {"gc,heap,exit", Level::Info, "the heap at exit", startAll},
    {"gc,age", Level::Debug, "what each scavenge kept and promoted", startAll},
    {"gc,phases", Level::Debug, "the phases of each pause", startAll},
    {"safepoint", Level::Info, "each of the collector's pauses, with the time to stop the threads", startAll},
};

}  // namespace

std::span<const Source> collectionSources() { return kSources; }

}  // namespace vm::logging
