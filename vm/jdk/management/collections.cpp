#include "vm/jdk/management/collections.h"

#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "port/sync.h"
#include "vm/logging/collection_cause.h"
#include "vm/runtime/process.h"

namespace vm {
namespace {

constinit Collection current;
constinit Collection lastOfCollector[2];
constinit PoolUsages afterCollection;

constinit port::Mutex peaksLock{port::LockRank::MemoryBeans};
constinit PoolUsages peaks VM_GUARDED_BY(peaksLock);

void recordStart(const hooks::CycleStarted& event) {
  current.isMinor = event.kind == hooks::CycleKind::Scavenge;
  current.collector = current.isMinor && exists(Pool::Eden) ? Collector::Scavenge : Collector::Global;
  current.startMillis = process.uptimeMillis();
  current.before = measureWithPeaks();
}

void recordEnd(const hooks::CycleEnded& event) {
  Collection& last = lastOfCollector[static_cast<size_t>(current.collector)];
  current.number = last.number + 1;
  current.endMillis = process.uptimeMillis();
  current.threads = static_cast<int32_t>(event.activeThreads);
  current.after = measureWithPeaks();
  last = current;
  for (const Pool pool : {Pool::Eden, Pool::Survivors, Pool::Tenure}) {
    if (collects(current.collector, pool)) afterCollection[pool] = current.after[pool];
  }
}

}  // namespace

const char* nameOf(Collector collector) { return collector == Collector::Scavenge ? "Copy" : "MarkSweepCompact"; }

void recordCollections(void (*onEnd)(const Collection&)) {
  using hooks::Hooks;
  Hooks::on<hooks::PauseStarted>([](const hooks::PauseStarted& event) {
    current.cause = logging::causeOf(event);
  }).keepForever();
  Hooks::on<hooks::CycleStarted>(recordStart).keepForever();
  Hooks::on<hooks::CycleEnded>([onEnd](const hooks::CycleEnded& event) {
    recordEnd(event);
    onEnd(current);
  }).keepForever();
}

const Collection& lastCollection(Collector collector) { return lastOfCollector[static_cast<size_t>(collector)]; }

PoolUsage usageAfterCollection(Pool pool) {
  PoolUsage usage = afterCollection[pool];
  usage.max = measurePools()[pool].max;  // which is known before the first collection too
  return usage;
}

PoolUsages measureWithPeaks() {
  const PoolUsages usages = measurePools();
  const port::LockGuard guard(peaksLock);
  for (size_t i = 0; i < kPoolCount; ++i) {
    if (usages.values[i].used >= peaks.values[i].used) peaks.values[i] = usages.values[i];
  }
  return usages;
}

PoolUsage peakUsage(Pool pool) {
  measureWithPeaks();
  const port::LockGuard guard(peaksLock);
  return peaks[pool];
}

void resetPeakUsage(Pool pool) {
  const PoolUsage now = measurePools()[pool];
  const port::LockGuard guard(peaksLock);
  peaks[pool] = now;
}

}  // namespace vm
