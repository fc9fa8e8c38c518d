#include "vm/jdk/counters/readings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "gc/heap.h"
#include "gc/settings.h"
#include "hooks/class_events.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "hooks/jit_events.h"
#include "hooks/process_events.h"
#include "port/sync.h"
#include "port/time.h"
#include "vm/flags/flags.h"
#include "vm/jdk/management/collections.h"
#include "vm/jdk/management/pools.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/logging/collection_cause.h"
#include "vm/logging/concurrent_step.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/model/vm.h"
#include "vm/runtime/process.h"
#include "vm/support/release_file.h"
#include "vm/support/text.h"

namespace vm::counters {
namespace {

using hooks::Hooks;
using enum Units;
using enum Variability;

constexpr auto kNoCollection = "No GC";

struct LastCompilation {
  static constexpr size_t kNameBytes = 160;

  char method[kNameBytes] = {};  // the class, a space and the method
  int64_t kind = 0;              // 1 for a whole method, and 2 for on-stack replacement
  int64_t bytecodeBytes = 0;
};

struct Activity {
  void start() { lastStart = process.uptimeNanos(); }
  void end(int64_t nanosTaken) {
    lastEnd = process.uptimeNanos();
    nanos += nanosTaken;
    ++count;
  }

  int64_t count = 0;
  int64_t nanos = 0;
  int64_t lastStart = 0;
  int64_t lastEnd = 0;
};

// What the listeners have heard.
struct History {
  int64_t initializedMillis = 0;

  const char* cause = kNoCollection;
  const char* lastCause = kNoCollection;
  int64_t tenureAge = 0;  // until the first scavenge
  // jstat adds up the three collectors' times, so a cycle in a step of a concurrent collection counts only as that.
  logging::ConcurrentStep step;
  Activity cycles[2];  // by hooks::CycleKind
  Activity concurrentSteps;

  int64_t snapshotClasses = 0;
  int64_t snapshotMetadata = 0;
  int64_t unloadedMetadata = 0;
  int64_t loadingNanos = 0;

  int64_t compilations = 0;
  int64_t bailouts = 0;
  int64_t invalidations = 0;
  int64_t compilationNanos = 0;
  LastCompilation last;
  LastCompilation lastFailed;
};

constinit port::Mutex historyLock{port::LockRank::PerfCounters};
constinit History history VM_GUARDED_BY(historyLock);

template <typename Event>
void listen(void (*note)(History&, const Event&)) {
  Hooks::on<Event>([note](const Event& event) {
    const port::LockGuard guard(historyLock);
    note(history, event);
  }).keepForever();
}

// The time to load a class includes that of its supertypes, which has been counted already. Those are the thread's
// latest loads, as far back as this one's start.
void noteClassLoad(History& past, const hooks::ClassLoaded& event) {
  struct Load {
    int64_t start;
    int64_t nanos;
  };
  constexpr size_t kMostRemembered = 16;
  static constinit thread_local Load latest[kMostRemembered] = {};  // the newest first
  const Load load{process.uptimeNanos() - event.nanos, event.nanos};
  past.loadingNanos += load.nanos;
  for (; latest[0].nanos != 0 && latest[0].start > load.start; *std::shift_left(latest, std::end(latest), 1) = {})
    past.loadingNanos -= latest[0].nanos;
  std::shift_right(latest, std::end(latest), 1);
  latest[0] = load;
}

void noteCompilation(History& past, const hooks::CompilationEnded& event) {
  const bool hasFailed = *event.failure != '\0';
  LastCompilation& last = hasFailed ? past.lastFailed : past.last;
  const std::string_view holder = event.method->holder->name->text();
  *fmt::format_to_n(last.method, sizeof last.method - 1, "{} {}", holder, event.method->name->text()).out = '\0';
  last.kind = event.loopBci < 0 ? 1 : 2;
  last.bytecodeBytes = event.bytecodeBytes + event.inlinedBytes;
  past.compilationNanos += event.processorNanos;
  ++past.compilations;
  // Code that outlived its assumptions while it was being compiled is invalid, and no failure of the compiler.
  if (hasFailed) ++(std::strstr(event.failure, "assumption") != nullptr ? past.invalidations : past.bailouts);
}

// As the file of -XX:Flags has them. Listing the flags takes a while, so that is done only if there is such a file.
std::string flagsFromFiles() {
  constexpr std::string_view kPrefix = "-XX:";
  const auto namesFile = [](const std::string& argument) { return argument.starts_with("-XX:Flags="); };
  if (std::ranges::none_of(process.vmArguments, namesFile)) return "";
  Words words;
  for (const flags::Flag& flag : flags::all()) {
    if (flag.origin == flags::Origin::ConfigFile) words.push_back(flag.asOption().substr(kPrefix.size()));
  }
  return joinWith(' ', words);
}

class Reader {
 public:
  Reader() {
    const port::LockGuard guard(historyLock);
    past_ = history;
  }

  Readings read() && {
    readProcess();
    readGenerations();
    readCollections();
    readClasses();
    readCompiler();
    return std::move(readings_);
  }

 private:
  void add(const char* name, Units units, Variability variability, auto value) {
    readings_.numbers.push_back({name, units, variability, static_cast<int64_t>(value)});
  }

  void readProcess() {
    add("sun.os.hrt.frequency", Hertz, Constant, port::kNanosPerSecond);
    add("sun.os.hrt.ticks", Ticks, Monotonic, process.uptimeNanos());
    add("sun.rt.createVmBeginTime", None, Constant, process.startMillis);
    add("sun.rt.createVmEndTime", None, Variable, past_.initializedMillis);
    add("sun.rt.vmInitDoneTime", None, Variable, past_.initializedMillis);
    const ThreadCounts threads = threadCounts();
    add("java.threads.started", Events, Monotonic, threads.started);
    add("java.threads.live", None, Variable, threads.live);
    add("java.threads.livePeak", None, Variable, threads.peak);
    add("java.threads.daemon", None, Variable, threads.daemons);
  }

  // The survivors always count as being in the second survivor space.
  void readGenerations() {
    const gc::Settings& limits = theVm.heap->settings();
    const PoolUsages pools = measurePools();
    const size_t mostForSurvivors = limits.maxNurseryBytes / gc::kSurvivorShare;
    add("sun.gc.generation.0.spaces", None, Constant, 3);
    add("sun.gc.generation.0.minCapacity", Bytes, Constant, limits.initialNurseryBytes);
    add("sun.gc.generation.0.maxCapacity", Bytes, Constant, limits.maxNurseryBytes);
    add("sun.gc.generation.0.capacity", Bytes, Variable, heap_.nursery.committed);
    add("sun.gc.generation.0.space.0.maxCapacity", Bytes, Constant, limits.maxNurseryBytes - 2 * mostForSurvivors);
    add("sun.gc.generation.0.space.0.capacity", Bytes, Variable, pools[Pool::Eden].committed);
    add("sun.gc.generation.0.space.0.used", Bytes, Variable, pools[Pool::Eden].used);
    add("sun.gc.generation.0.space.1.maxCapacity", Bytes, Constant, mostForSurvivors);
    add("sun.gc.generation.0.space.1.capacity", Bytes, Variable, heap_.survivorCapacity);
    add("sun.gc.generation.0.space.1.used", Bytes, Variable, 0);
    add("sun.gc.generation.0.space.2.maxCapacity", Bytes, Constant, mostForSurvivors);
    // The capacity may have been lowered since the survivors were copied.
    add("sun.gc.generation.0.space.2.capacity", Bytes, Variable,
        std::max<int64_t>(heap_.survivorCapacity, pools[Pool::Survivors].used));
    add("sun.gc.generation.0.space.2.used", Bytes, Variable, pools[Pool::Survivors].used);
    add("sun.gc.generation.1.spaces", None, Constant, 1);
    add("sun.gc.generation.1.minCapacity", Bytes, Constant, limits.initialBytes - limits.initialNurseryBytes);
    add("sun.gc.generation.1.maxCapacity", Bytes, Constant, limits.maxBytes);
    add("sun.gc.generation.1.capacity", Bytes, Variable, pools[Pool::Tenure].committed);
    add("sun.gc.generation.1.space.0.maxCapacity", Bytes, Constant, limits.maxBytes);
    add("sun.gc.generation.1.space.0.capacity", Bytes, Variable, pools[Pool::Tenure].committed);
    add("sun.gc.generation.1.space.0.used", Bytes, Variable, pools[Pool::Tenure].used);
    add("sun.gc.metaspace.minCapacity", Bytes, Constant, 0);
    add("sun.gc.metaspace.maxCapacity", Bytes, Variable, pools[Pool::Metaspace].max);
    add("sun.gc.metaspace.capacity", Bytes, Variable, pools[Pool::Metaspace].committed);
    add("sun.gc.metaspace.used", Bytes, Variable, pools[Pool::Metaspace].used);
    // Classes have no space apart from the rest of the metadata.
    for (const char* name : {"sun.gc.compressedclassspace.minCapacity", "sun.gc.compressedclassspace.maxCapacity",
                             "sun.gc.compressedclassspace.capacity", "sun.gc.compressedclassspace.used"}) {
      add(name, Bytes, Constant, 0);
    }
  }

  void readCollections() {
    add("sun.gc.collector.0.invocations", Events, Monotonic, past_.cycles[0].count);
    add("sun.gc.collector.0.time", Ticks, Monotonic, past_.cycles[0].nanos);
    add("sun.gc.collector.0.lastEntryTime", Ticks, Variable, past_.cycles[0].lastStart);
    add("sun.gc.collector.0.lastExitTime", Ticks, Variable, past_.cycles[0].lastEnd);
    add("sun.gc.collector.1.invocations", Events, Monotonic, past_.cycles[1].count);
    add("sun.gc.collector.1.time", Ticks, Monotonic, past_.cycles[1].nanos);
    add("sun.gc.collector.1.lastEntryTime", Ticks, Variable, past_.cycles[1].lastStart);
    add("sun.gc.collector.1.lastExitTime", Ticks, Variable, past_.cycles[1].lastEnd);
    add("sun.gc.collector.2.invocations", Events, Monotonic, past_.concurrentSteps.count);
    add("sun.gc.collector.2.time", Ticks, Monotonic, past_.concurrentSteps.nanos);
    add("sun.gc.collector.2.lastEntryTime", Ticks, Variable, past_.concurrentSteps.lastStart);
    add("sun.gc.collector.2.lastExitTime", Ticks, Variable, past_.concurrentSteps.lastEnd);
    add("sun.gc.policy.generations", None, Constant, exists(Pool::Eden) ? 2 : 1);
    add("sun.gc.policy.collectors", None, Constant, exists(Pool::Eden) ? 2 : 1);
    add("sun.gc.policy.tenuringThreshold", None, Variable, past_.tenureAge);
    add("sun.gc.policy.maxTenuringThreshold", None, Constant, gc::kMaxTenureAge);
    add("sun.gc.policy.desiredSurvivorSize", Bytes, Variable, heap_.survivorCapacity);
    readings_.texts.push_back({"sun.gc.cause", past_.cause});
    readings_.texts.push_back({"sun.gc.lastCause", past_.lastCause});
  }

  // The classes of the snapshot count as shared. Their loaders are permanent, so none is unloaded.
  void readClasses() {
    const ClassCounts classes = classCounts();
    add("java.cls.loadedClasses", Events, Monotonic, classes.loaded - past_.snapshotClasses);
    add("java.cls.unloadedClasses", Events, Monotonic, classes.unloaded);
    add("java.cls.sharedLoadedClasses", Events, Monotonic, past_.snapshotClasses);
    add("java.cls.sharedUnloadedClasses", Events, Monotonic, 0);
    add("sun.cls.loadedBytes", Bytes, Monotonic,
        metadataBytesInUse() + past_.unloadedMetadata - past_.snapshotMetadata);
    add("sun.cls.time", Ticks, Monotonic, past_.loadingNanos);
    add("sun.cls.unloadedBytes", Bytes, Monotonic, past_.unloadedMetadata);
    add("sun.cls.sharedLoadedBytes", Bytes, Monotonic, past_.snapshotMetadata);
    add("sun.cls.sharedUnloadedBytes", Bytes, Monotonic, 0);
  }

  void readCompiler() {
    add("java.ci.totalTime", Ticks, Monotonic, past_.compilationNanos);
    add("sun.ci.totalCompiles", Events, Monotonic, past_.compilations);
    add("sun.ci.totalBailouts", Events, Monotonic, past_.bailouts);
    add("sun.ci.totalInvalidates", Events, Monotonic, past_.invalidations);
    add("sun.ci.lastType", None, Variable, past_.last.kind);
    add("sun.ci.lastSize", Bytes, Variable, past_.last.bytecodeBytes);
    add("sun.ci.lastFailedType", None, Variable, past_.lastFailed.kind);
    readings_.texts.push_back({"sun.ci.lastMethod", past_.last.method});
    readings_.texts.push_back({"sun.ci.lastFailedMethod", past_.lastFailed.method});
  }

  const gc::Statistics heap_ = theVm.heap->statistics();
  History past_;
  Readings readings_;
};

}  // namespace

void startListening() {
  const auto metadata = static_cast<int64_t>(metadataBytesInUse());
  {
    const port::LockGuard guard(historyLock);
    history.snapshotClasses = static_cast<int64_t>(classCounts().loaded);
    history.snapshotMetadata = metadata;
  }
  listen<hooks::VmInitialized>([](History& past, const auto&) { past.initializedMillis = port::wallClockMillis(); });
  listen<hooks::PauseStarted>([](History& past, const auto& event) {
    past.cause = logging::causeOf(event);
    past.step.note(event);
    if (past.step.isUnderWay()) past.concurrentSteps.start();
  });
  listen<hooks::PauseEnded>([](History& past, const auto& event) {
    past.lastCause = std::exchange(past.cause, kNoCollection);
    if (past.step.isUnderWay()) past.concurrentSteps.end(event.nanos);
    past.step.note(event);
  });
  // All of a loader's classes go together, and its arena is counted for the first.
  listen<hooks::ClassUnloaded>([](History& past, const auto& event) {
    Loader& loader = *event.type->loader;
    const Class* first = loader.firstDefined;
    while (first->isArray()) first = first->nextInLoader;  // an array class has no event
    if (first == event.type) past.unloadedMetadata += static_cast<int64_t>(loader.arena.reservedBytes());
  });
  listen<hooks::ScavengeEscalated>([](History& past, const auto& event) { past.step.note(event); });
  listen<hooks::CycleStarted>([](History& past, const auto& event) {
    if (!past.step.isUnderWay()) past.cycles[static_cast<int>(event.kind)].start();
  });
  listen<hooks::CycleEnded>([](History& past, const auto& event) {
    if (!past.step.isUnderWay()) past.cycles[static_cast<int>(event.kind)].end(event.nanos);
  });
  listen<hooks::ScavengeEnded>([](History& past, const auto& event) { past.tenureAge = event.tenureAge; });
  listen<hooks::ClassLoaded>(noteClassLoad);
  listen<hooks::CompilationEnded>(noteCompilation);
}

Readings takeReadings() { return Reader().read(); }

std::vector<Readings::Text> constantTexts(bool isAttachable) {
  constexpr size_t kCapabilities = 64;  // a digit for each, of which tools read the first two
  std::string capabilities(kCapabilities, '0');
  capabilities[0] = isAttachable ? '1' : '0';
  std::vector<Readings::Text> texts = {
      {"sun.rt.javaCommand", process.command},
      {"java.rt.vmArgs", joinWith(' ', process.vmArguments)},
      {"java.rt.vmFlags", flagsFromFiles()},
      {"sun.rt.jvmCapabilities", capabilities},
      {"java.property.java.version", releaseValue(process.jdkHome, "JAVA_VERSION")},
      {"sun.gc.policy.name", theVm.heap->settings().policy},
      {"sun.gc.collector.0.name", nameOf(Collector::Scavenge)},
      {"sun.gc.collector.1.name", nameOf(Collector::Global)},
      {"sun.gc.collector.2.name", "Concurrent collection pauses"},
      {"sun.gc.generation.0.name", "new"},
      {"sun.gc.generation.0.space.0.name", "eden"},
      {"sun.gc.generation.0.space.1.name", "s0"},
      {"sun.gc.generation.0.space.2.name", "s1"},
      {"sun.gc.generation.1.name", "old"},
      {"sun.gc.generation.1.space.0.name", "old"},
  };
  for (const char* name :
       {"java.property.java.class.path", "java.property.java.home", "java.property.java.library.path",
        "java.property.java.vm.info", "java.property.java.vm.name", "java.property.java.vm.vendor",
        "java.property.java.vm.version", "java.property.java.vm.specification.name",
        "java.property.java.vm.specification.vendor", "java.property.java.vm.specification.version",
        "java.property.jdk.debug", "sun.property.sun.boot.library.path"}) {
    constexpr std::string_view kInfix = ".property.";
    const std::string* value = process.property(std::strstr(name, kInfix.data()) + kInfix.size());
    texts.push_back({name, value == nullptr ? "" : *value});
  }
  return texts;
}

}  // namespace vm::counters
