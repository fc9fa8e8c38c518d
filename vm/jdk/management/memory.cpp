// The native methods of the memory, memory pool and garbage collector beans.
//
// Listeners for the collector's events record each collection. They cannot run Java code while the world is stopped, so
// a daemon thread, started on demand, sends the notifications afterwards.
#include <algorithm>
#include <deque>

#include "gc/heap.h"
#include "gc/log/verbose_log.h"
#include "hooks/gc_events.h"
#include "hooks/hooks.h"
#include "port/file.h"
#include "port/time.h"
#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/management/natives.h"
#include "vm/jdk/threads/daemon.h"
#include "vm/known/known.h"
#include "vm/model/global_roots.h"
#include "vm/model/vm.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

constexpr auto kPoolImpl = "sun/management/MemoryPoolImpl";
constexpr auto kCollectorImpl = "com/sun/management/internal/GarbageCollectorExtImpl";
constexpr auto kInfoBuilder = "com/sun/management/internal/GcInfoBuilder";

// An Area indexes both a memory pool and its manager. The manager of the tenure space also collects the nursery.
enum Area : uint8_t { kNursery, kTenure, kMetadata, kAreaCount };
using Usages = std::array<gc::Usage, kAreaCount>;
constexpr const char* kPoolNames[] = {"nursery", "tenure", "class metadata"};
constexpr const char* kManagerNames[] = {"scavenge", "global", "class loaders"};

struct Collection {
  Area collector;
  bool wasRequested;
  int64_t number;
  int64_t startMillis;
  int64_t endMillis;
  Usages before;
  Usages after;
};

struct AreaState {
  Handle<Object> pool;
  Handle<Object> manager;
  gc::Usage peak;
  gc::Usage afterCollection;
  int64_t usageThreshold;
  int64_t collectionThreshold;
  bool isOverThreshold;
  bool notifiesOfCollections;
  Collection last;
};

// A collection writes these while the world is stopped. A running thread therefore sees consistent values between two
// safepoints, with no lock.
std::array<AreaState, kAreaCount> areas;
Collection current;
std::deque<Collection>* awaitingNotification = nullptr;  // null until the daemon starts
port::Parker notifierWakeUp;

bool manages(size_t manager, size_t pool) { return manager == pool || (manager == kTenure && pool == kNursery); }

// Adds the usage of metadata to that of the two heap pools, and updates each pool's peak.
Usages withMetadata(gc::Usage nursery, gc::Usage tenure) {
  const MetadataBudget metadata = metadataBudget();
  Usages usages = {nursery, tenure, gc::Usage{metadata.used, metadata.used, metadata.limit}};
  for (size_t i = 0; i < kAreaCount; ++i) {
    if (usages[i].used >= areas[i].peak.used) areas[i].peak = usages[i];
  }
  return usages;
}

Usages measure() {
  gc::Statistics statistics = theVm.heap->statistics();
  return withMetadata(statistics.nursery, statistics.tenure);
}

Usages usagesOf(const hooks::HeapOccupancy& heap) {
  const gc::Settings& limits = theVm.heap->settings();
  return withMetadata({heap.nurseryUsed, heap.nurseryTotal, limits.maxNurseryBytes},
                      {heap.tenureUsed, heap.tenureTotal, limits.maxBytes});
}

void recordStart(const hooks::CycleStarted& event) {
  current.collector = event.kind == hooks::CycleKind::Scavenge ? kNursery : kTenure;
  current.startMillis = process.uptimeMillis();
  current.before = usagesOf(event.occupancy);
}

void recordEnd(const hooks::CycleEnded& event) {
  constexpr size_t kMaxAwaitingNotification = 1024;
  current.number = areas[current.collector].last.number + 1;
  current.endMillis = process.uptimeMillis();
  current.after = usagesOf(event.occupancy);
  areas[current.collector].last = current;
  for (size_t pool = 0; pool <= current.collector; ++pool) areas[pool].afterCollection = current.after[pool];
  if (awaitingNotification != nullptr && awaitingNotification->size() < kMaxAwaitingNotification)
    awaitingNotification->push_back(current);
  notifierWakeUp.unpark();
}

// MemoryUsage's constructor throws unless used <= committed <= max. An `initial` of -1 means undefined.
Result<Ref<Object>> usageObject(Thread& thread, gc::Usage usage, int64_t initial = -1) {
  size_t committed = std::max(usage.used, usage.committed);
  return known::MemoryUsage::constructor.construct(thread, initial, static_cast<int64_t>(usage.used),
                                                   static_cast<int64_t>(committed),
                                                   static_cast<int64_t>(std::max(committed, usage.max)));
}

// Two threads may race to make the same bean. The first bean to be published is kept.
void publishBean(Handle<Object>& slot, Ref<Object> bean) {
  Handle<Object> made = newGlobalHandle(bean);
  if (!compareAndSet(slot, nullptr, made)) deleteGlobalHandle(made);
}

Result<> makeBeans(Thread& thread) {
  if (areas.back().manager) return {};
  // The extended class belongs to the module jdk.management, which may be absent.
  const KnownMethod collector =
      TRY(findBootClass(thread, intern(known::GarbageCollectorExtImpl::klass.name()))) != nullptr
          ? known::GarbageCollectorExtImpl::constructor
          : known::GarbageCollectorImpl::constructor;
  for (size_t i = 0; i < kAreaCount; ++i) {
    // To the JDK, -1 means that the pool does not support this kind of threshold.
    int64_t usageThreshold = i == kNursery ? -1 : 0;
    int64_t collectionThreshold = i == kMetadata ? -1 : 0;
    Handle<Object> name = thread.hold(TRY(newString(thread, kPoolNames[i])));
    publishBean(areas[i].pool, TRY(known::MemoryPoolImpl::constructor.construct(thread, name, i != kMetadata,
                                                                                usageThreshold, collectionThreshold)));
    name = thread.hold(TRY(newString(thread, kManagerNames[i])));
    publishBean(areas[i].manager,
                TRY((i == kMetadata ? known::MemoryManagerImpl::constructor : collector).construct(thread, name)));
  }
  return {};
}

size_t indexOf(Handle<Object> bean) {
  return std::ranges::find_if(
             areas, [&](const AreaState& area) { return area.pool.get() == bean || area.manager.get() == bean; }) -
         areas.begin();
}

Result<Ref<Array>> selectBeans(Thread& thread, bool wantsPools, FunctionRef<bool(size_t)> includes) {
  TRY(makeBeans(thread));
  std::vector<Handle<Object>> beans;
  for (size_t i = 0; i < kAreaCount; ++i) {
    if (includes(i)) beans.push_back(wantsPools ? areas[i].pool : areas[i].manager);
  }
  return buildObjectArray(
      thread, *TRY((wantsPools ? known::MemoryPoolMXBean::klass : known::MemoryManagerMXBean::klass).load(thread)),
      beans);
}

template <bool WantsPools>
Result<Ref<Array>> allBeans(Thread& thread) {
  return selectBeans(thread, WantsPools, [](size_t) { return true; });
}

Result<Ref<Array>> poolsOf(Thread& thread, Handle<Object> manager) {
  return selectBeans(thread, true, [&](size_t pool) { return manages(indexOf(manager), pool); });
}

Result<Ref<Array>> managersOf(Thread& thread, Handle<Object> pool) {
  return selectBeans(thread, false, [&](size_t manager) { return manages(manager, indexOf(pool)); });
}

Result<Ref<Object>> totalUsage(Thread& thread, Handle<Object> /*self*/, bool ofHeap) {
  if (!ofHeap) return usageObject(thread, measure()[kMetadata]);
  return usageObject(thread, theVm.heap->statistics().heap, theVm.heap->settings().initialBytes);
}

Result<Ref<Object>> poolUsage(Thread& thread, Handle<Object> pool) {
  return usageObject(thread, measure()[indexOf(pool)]);
}

Result<Ref<Object>> peakUsage(Thread& thread, Handle<Object> pool) {
  measure();
  return usageObject(thread, areas[indexOf(pool)].peak);
}

void resetPeak(Thread& /*thread*/, Handle<Object> pool) { areas[indexOf(pool)].peak = measure()[indexOf(pool)]; }

Result<Ref<Object>> collectionUsage(Thread& thread, Handle<Object> pool) {
  return indexOf(pool) == kMetadata ? nullptr : TRY(usageObject(thread, areas[indexOf(pool)].afterCollection));
}

gc::CollectionTotals totalsOf(Handle<Object> collector) {
  gc::Statistics statistics = theVm.heap->statistics();
  return indexOf(collector) == kNursery ? statistics.scavenges : statistics.globals;
}
int64_t collectionsSoFar(Thread& /*thread*/, Handle<Object> collector) { return totalsOf(collector).count; }
int64_t collectionMillis(Thread& /*thread*/, Handle<Object> collector) {
  return totalsOf(collector).nanos / port::kNanosPerMilli;
}

Result<Ref<Object>> infoObject(Thread& thread, Collection collection, Handle<Object> builder) {
  Class* component = TRY(known::MemoryUsage::klass.load(thread));
  auto usageArray = [&](const Usages& usages) {
    return buildArray(thread, *component, kAreaCount, [&](size_t i) { return usageObject(thread, usages[i]); });
  };
  Handle<Array> before = thread.hold(TRY(usageArray(collection.before)));
  Handle<Array> after = thread.hold(TRY(usageArray(collection.after)));
  Handle<Array> extras = thread.hold(TRY(newObjectArray(thread, *coreClasses.object, 0)));
  return known::GcInfo::constructor.construct(thread, builder, collection.number, collection.startMillis,
                                              collection.endMillis, before, after, extras);
}

Result<Ref<Object>> lastInfo(Thread& thread, Handle<Object> builder, Handle<Object> collector, int32_t /*extraCount*/,
                             Handle<Array> /*extras*/, Handle<Array> /*types*/, Handle<Array> /*before*/,
                             Handle<Array> /*after*/) {
  const Collection& last = areas[indexOf(collector)].last;
  return last.number == 0 ? nullptr : TRY(infoObject(thread, last, builder));
}

// The collectors have no attributes beyond the standard ones.
int32_t extraAttributeCount(Object* /*builder*/, Object* /*collector*/) { return 0; }
void describeExtraAttributes(Thread& /*thread*/, Handle<Object> /*builder*/, Handle<Object> /*collector*/,
                             int32_t /*count*/, Handle<Array> /*names*/, Handle<Array> /*types*/,
                             Handle<Array> /*descriptions*/) {}

Result<> sendCollectionNotification(Thread& thread, const Collection& collection) {
  Handle<Object> collector = areas[collection.collector].manager;
  Handle<Object> builder =
      thread.hold(TRY(known::GarbageCollectorExtImpl::getGcInfoBuilder.call<Ref<Object>>(thread, collector)));
  Handle<Object> info = thread.hold(TRY(infoObject(thread, collection, builder)));
  Handle<Object> name = thread.hold(TRY(newString(thread, kManagerNames[collection.collector])));
  Handle<Object> action =
      thread.hold(TRY(newString(thread, collection.collector == kNursery ? "end of minor GC" : "end of major GC")));
  Handle<Object> cause =
      thread.hold(TRY(newString(thread, collection.wasRequested ? "System.gc()" : "Allocation Failure")));
  return known::GarbageCollectorExtImpl::createGCNotification.call(thread, collector, port::wallClockMillis(), name,
                                                                   action, cause, info);
}

// Tests both kinds of threshold against the usage at the end of a collection. The usage sensor is triggered only when
// the usage crosses its threshold, and the collection sensor whenever the usage is at or above its threshold.
Result<> notify(Thread& thread, const Collection& collection) {
  HandleScope scope(thread);
  for (size_t i = 0; i < kAreaCount; ++i) {
    AreaState& area = areas[i];
    auto reaches = [&](int64_t threshold) {
      return threshold > 0 && collection.after[i].used >= static_cast<size_t>(threshold);
    };
    auto trigger = [&](KnownField<> sensor) -> Result<> {
      Handle<Object> usage = scope.hold(TRY(usageObject(thread, collection.after[i])));
      return known::Sensor::trigger.call(thread, scope.hold(sensor.get(area.pool)), 1, usage);
    };
    bool wasOver = std::exchange(area.isOverThreshold, reaches(area.usageThreshold));
    if (area.isOverThreshold && !wasOver) TRY(trigger(known::MemoryPoolImpl::usageSensor));
    if (manages(collection.collector, i) && reaches(area.collectionThreshold))
      TRY(trigger(known::MemoryPoolImpl::gcSensor));
  }
  if (!areas[collection.collector].notifiesOfCollections) return {};
  return sendCollectionNotification(thread, collection);
}

void runNotifier(Thread& thread) {
  while (true) {
    while (!awaitingNotification->empty()) {
      Collection collection = awaitingNotification->front();
      awaitingNotification->pop_front();
      if (!notify(thread, collection).failed()) continue;
      port::writeError("warning: a memory notification was lost: " + describeThrowable(thread.takeException()) + "\n");
    }
    SafeRegion waiting(thread);
    notifierWakeUp.park();
  }
}

Result<> startNotifier(Thread& thread) {
  static std::atomic<bool> hasStarted;
  if (hasStarted.exchange(true)) return {};
  awaitingNotification = new std::deque<Collection>;
  if (startDaemon(thread, "Notification Thread", runNotifier)) return {};
  return raiseOutOfMemory(thread, "unable to create the notification thread");
}

Result<> setNotificationEnabled(Thread& thread, Handle<Object> /*self*/, Handle<Object> collector, bool isOn) {
  areas[indexOf(collector)].notifiesOfCollections = isOn;
  return startNotifier(thread);
}

template <int64_t AreaState::*Threshold>
Result<> setThreshold(Thread& thread, Handle<Object> pool, int64_t /*old*/, int64_t bytes) {
  areas[indexOf(pool)].*Threshold = bytes;
  return startNotifier(thread);
}

// There is nothing to store, because `notify` reads the sensors from the pool's own fields.
void acceptSensor(Object* /*pool*/, Object* /*sensor*/) {}

bool logsCollections(Object* /*self*/) { return process.collectionLog != nullptr; }
void setLogsCollections(Thread& /*thread*/, Handle<Object> /*self*/, bool isOn) { process.setLogsCollections(isOn); }

}  // namespace

void bindMemoryManagementNatives(NativeTable& natives) {
  using hooks::Hooks;
  static const hooks::Subscription kStarts = Hooks::on<hooks::CycleStarted>(recordStart);
  static const hooks::Subscription kEnds = Hooks::on<hooks::CycleEnded>(recordEnd);
  static const hooks::Subscription kCauses = Hooks::on<hooks::PauseStarted>(
      [](const hooks::PauseStarted& event) { current.wasRequested = event.cause == hooks::PauseCause::Requested; });

  constexpr auto kMemory = "sun/management/MemoryImpl";
  natives.bind<allBeans<true>>(kMemory, "getMemoryPools0");
  natives.bind<allBeans<false>>(kMemory, "getMemoryManagers0");
  natives.bind<totalUsage>(kMemory, "getMemoryUsage0");
  natives.bind<setLogsCollections>(kMemory, "setVerboseGC");
  natives.bindLeaf<logsCollections>("sun/management/VMManagementImpl", "getVerboseGC");

  natives.bind<managersOf>(kPoolImpl, "getMemoryManagers0");
  natives.bind<poolUsage>(kPoolImpl, "getUsage0");
  natives.bind<peakUsage>(kPoolImpl, "getPeakUsage0");
  natives.bind<resetPeak>(kPoolImpl, "resetPeakUsage0");
  natives.bind<collectionUsage>(kPoolImpl, "getCollectionUsage0");
  natives.bind<setThreshold<&AreaState::usageThreshold>>(kPoolImpl, "setUsageThreshold0");
  natives.bind<setThreshold<&AreaState::collectionThreshold>>(kPoolImpl, "setCollectionThreshold0");
  natives.bindLeaf<acceptSensor>(kPoolImpl, "setPoolUsageSensor");
  natives.bindLeaf<acceptSensor>(kPoolImpl, "setPoolCollectionSensor");

  natives.bind<poolsOf>("sun/management/MemoryManagerImpl", "getMemoryPools0");
  natives.bind<collectionsSoFar>("sun/management/GarbageCollectorImpl", "getCollectionCount");
  natives.bind<collectionMillis>("sun/management/GarbageCollectorImpl", "getCollectionTime");
  natives.bind<setNotificationEnabled>(kCollectorImpl, "setNotificationEnabled");
  natives.bind<lastInfo>(kInfoBuilder, "getLastGcInfo0");
  natives.bind<describeExtraAttributes>(kInfoBuilder, "fillGcAttributeInfo");
  natives.bindLeaf<extraAttributeCount>(kInfoBuilder, "getNumGcExtAttributes");
}

}  // namespace vm
