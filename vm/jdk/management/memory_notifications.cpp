// The notifications of collections, and of pools that reach their thresholds.
//
// No Java code can run while the world is stopped, so a daemon thread, started on demand, sends them afterwards. It
// also looks at the pools now and then, because metadata, code and large arrays fill theirs with no collection.
#include <algorithm>
#include <atomic>
#include <deque>

#include "port/file.h"
#include "port/sync.h"
#include "port/time.h"
#include "vm/jdk/management/memory_beans.h"
#include "vm/jdk/management/natives.h"
#include "vm/jdk/threads/daemon.h"
#include "vm/known/known.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

constexpr size_t kMostPendingCollections = 1024;
constexpr int64_t kPollNanos = 100 * port::kNanosPerMilli;

// A threshold, and the state of the sun.management.Sensor that reports it.
struct Threshold {
  [[nodiscard]] bool isReachedBy(PoolUsage usage) const { return bytes > 0 && usage.used >= bytes; }

  std::atomic<int64_t> bytes = 0;  // 0 if there is none
  bool isSensorOn = false;         // only the daemon uses this
};

constinit ByPool<Threshold> usageThresholds;
constinit ByPool<Threshold> collectionThresholds;
constinit std::atomic<bool> hasListeners[2];  // by Collector
// A collection adds to this while the world is stopped, and only the daemon takes from it. Null until that starts.
constinit std::deque<Collection>* pendingCollections = nullptr;
constinit port::Parker wakeUp;

void noteCollection(const Collection& collection) {
  if (pendingCollections == nullptr) return;
  if (pendingCollections->size() < kMostPendingCollections) pendingCollections->push_back(collection);
  wakeUp.unpark();
}

// Triggers the sensor, which sends the notification, or clears it.
Result<> setSensor(Thread& thread, Pool pool, KnownField<> field, Threshold& threshold, PoolUsage usage) {
  const HandleScope scope(thread);
  const bool wasOn = std::exchange(threshold.isSensorOn, threshold.isReachedBy(usage));
  const Handle<Object> sensor = thread.hold(field.get(beanOf(pool)));
  if (!threshold.isSensorOn) return wasOn ? known::Sensor::clear.call(thread, sensor) : Result<>();
  return known::Sensor::trigger.call(thread, sensor, 1, thread.hold(TRY(usageObject(thread, usage))));
}

// A usage threshold is reported only when it is crossed.
Result<> checkUsage(Thread& thread, const PoolUsages& usages) {
  for (const Pool pool : existingPools()) {
    Threshold& threshold = usageThresholds[pool];
    if (threshold.isReachedBy(usages[pool]) != threshold.isSensorOn)
      TRY(setSensor(thread, pool, known::MemoryPoolImpl::usageSensor, threshold, usages[pool]));
  }
  return {};
}

Result<> sendCollection(Thread& thread, const Collection& collection) {
  const HandleScope scope(thread);
  const Handle<Object> collector = beanOf(collection.collector);
  const Handle<Object> builder =
      thread.hold(TRY(known::GarbageCollectorExtImpl::getGcInfoBuilder.call<Ref<Object>>(thread, collector)));
  const Handle<Object> info = thread.hold(TRY(infoObject(thread, collection, builder)));
  const Handle<Object> name = thread.hold(TRY(newString(thread, nameOf(collection.collector))));
  const Handle<Object> action =
      thread.hold(TRY(newString(thread, collection.isMinor ? "end of minor GC" : "end of major GC")));
  const Handle<Object> cause = thread.hold(TRY(newString(thread, collection.cause)));
  return known::GarbageCollectorExtImpl::createGCNotification.call(thread, collector, port::wallClockMillis(), name,
                                                                   action, cause, info);
}

// A collection threshold is reported after every collection that leaves the pool at or above it.
Result<> report(Thread& thread, const Collection& collection) {
  TRY(checkUsage(thread, collection.before));
  TRY(checkUsage(thread, collection.after));
  for (const Pool pool : existingPools()) {
    if (collects(collection.collector, pool))
      TRY(setSensor(thread, pool, known::MemoryPoolImpl::gcSensor, collectionThresholds[pool], collection.after[pool]));
  }
  if (!hasListeners[static_cast<size_t>(collection.collector)]) return {};
  return sendCollection(thread, collection);
}

Result<> reportNews(Thread& thread) {
  while (!pendingCollections->empty()) {
    const Collection collection = pendingCollections->front();
    pendingCollections->pop_front();
    TRY(report(thread, collection));
  }
  return checkUsage(thread, measureWithPeaks());
}

void runNotifier(Thread& thread) {
  while (true) {
    if (reportNews(thread).failed())
      port::warn("a memory notification was lost: " + describeThrowable(thread.takeException()));
    const bool polls =
        !pendingCollections->empty() ||
        std::ranges::any_of(usageThresholds.values, [](const Threshold& each) { return each.bytes > 0; });
    const SafeRegion waiting(thread);
    polls ? static_cast<void>(wakeUp.parkFor(kPollNanos)) : wakeUp.park();
  }
}

Result<> wakeNotifier(Thread& thread) {
  static constinit std::atomic<bool> hasStarted = false;
  wakeUp.unpark();
  if (hasStarted.exchange(true)) return {};
  if (pendingCollections == nullptr) pendingCollections = new std::deque<Collection>;
  if (startDaemon(thread, "Notification Thread", runNotifier)) return {};
  hasStarted = false;
  return raiseOutOfMemory(thread, "unable to create the notification thread");
}

Result<> setNotificationEnabled(Thread& thread, Handle<Object> /*self*/, Handle<Object> collector, bool isOn) {
  hasListeners[static_cast<size_t>(collectorOf(collector))] = isOn;
  return wakeNotifier(thread);
}

template <ByPool<Threshold>& Thresholds>
Result<> setThreshold(Thread& thread, Handle<Object> pool, int64_t /*old*/, int64_t bytes) {
  Thresholds[poolOf(pool)].bytes = bytes;
  return wakeNotifier(thread);
}

// There is nothing to store, because setSensor reads the sensors from the pool's own fields.
void acceptSensor(Object* /*pool*/, Object* /*sensor*/) {}

}  // namespace

void bindMemoryNotificationNatives(NativeTable& natives) {
  [[maybe_unused]] static const bool kIsRecording = (recordCollections(noteCollection), true);

  constexpr auto kPool = "sun/management/MemoryPoolImpl";
  natives.bind<setThreshold<usageThresholds>>(kPool, "setUsageThreshold0");
  natives.bind<setThreshold<collectionThresholds>>(kPool, "setCollectionThreshold0");
  natives.bindLeaf<acceptSensor>(kPool, "setPoolUsageSensor");
  natives.bindLeaf<acceptSensor>(kPool, "setPoolCollectionSensor");
  natives.bind<setNotificationEnabled>("com/sun/management/internal/GarbageCollectorExtImpl", "setNotificationEnabled");
}

}  // namespace vm
