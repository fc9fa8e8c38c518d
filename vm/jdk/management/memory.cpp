// The native methods of the memory, memory pool and garbage collector beans.
#include <algorithm>
#include <vector>

#include "gc/heap.h"
#include "port/time.h"
#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/management/memory_beans.h"
#include "vm/jdk/management/natives.h"
#include "vm/known/known.h"
#include "vm/logging/logging.h"
#include "vm/model/global_roots.h"
#include "vm/model/vm.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

// Each pool but the survivors' stands for a manager too. Those of eden and tenure are the two collectors.
struct Beans {
  Handle<Object> pool;
  Handle<Object> manager;
};
ByPool<Beans> beans;
std::atomic<bool> areBeansMade;

Pool homeOf(Collector collector) { return collector == Collector::Scavenge ? Pool::Eden : Pool::Tenure; }
Collector collectorAt(Pool home) { return home == Pool::Eden ? Collector::Scavenge : Collector::Global; }

bool manages(Pool home, Pool pool) {
  return home != Pool::Survivors && (isOfHeap(home) ? collects(collectorAt(home), pool) : pool == home);
}

Result<Ref<Object>> newManager(Thread& thread, Pool home) {
  if (!isOfHeap(home)) {
    const char* name = home == Pool::Metaspace ? "Metaspace Manager" : "CodeCacheManager";
    return known::MemoryManagerImpl::constructor.construct(thread, thread.hold(TRY(newString(thread, name))));
  }
  // The extended class belongs to the module jdk.management, which may be absent.
  const bool isExtended = TRY(findBootClass(thread, intern(known::GarbageCollectorExtImpl::klass.name()))) != nullptr;
  return (isExtended ? known::GarbageCollectorExtImpl::constructor : known::GarbageCollectorImpl::constructor)
      .construct(thread, thread.hold(TRY(newString(thread, nameOf(collectorAt(home))))));
}

// To the JDK, a threshold of -1 means that the pool has none of that kind. The nursery fills all the time, so its usage
// is no news.
Result<Ref<Object>> newPool(Thread& thread, Pool pool) {
  const int64_t usageThreshold = pool < Pool::Tenure ? -1 : 0;
  const int64_t collectionThreshold = isOfHeap(pool) ? 0 : -1;
  return known::MemoryPoolImpl::constructor.construct(thread, thread.hold(TRY(newString(thread, nameOf(pool)))),
                                                      isOfHeap(pool), usageThreshold, collectionThreshold);
}

// Two threads may race to make the same bean. The first bean to be published is kept.
void publishBean(Handle<Object>& slot, Ref<Object> bean) {
  Handle<Object> made = newGlobalHandle(bean);
  if (!compareAndSet(slot, nullptr, made)) deleteGlobalHandle(made);
}

Result<> makeBeans(Thread& thread) {
  if (areBeansMade) return {};
  for (const Pool pool : existingPools()) {
    publishBean(beans[pool].pool, TRY(newPool(thread, pool)));
    if (manages(pool, pool)) publishBean(beans[pool].manager, TRY(newManager(thread, pool)));
  }
  areBeansMade = true;
  return {};
}

Result<Ref<Array>> selectBeans(Thread& thread, Handle<Object> Beans::*kind, FunctionRef<bool(Pool)> includes) {
  TRY(makeBeans(thread));
  std::vector<Handle<Object>> selected;
  for (const Pool pool : existingPools()) {
    if (beans[pool].*kind && includes(pool)) selected.push_back(beans[pool].*kind);
  }
  const KnownClass component =
      kind == &Beans::pool ? known::MemoryPoolMXBean::klass : known::MemoryManagerMXBean::klass;
  return buildObjectArray(thread, *TRY(component.load(thread)), selected);
}

template <Handle<Object> Beans::*Kind>
Result<Ref<Array>> allBeans(Thread& thread) {
  return selectBeans(thread, Kind, [](Pool) { return true; });
}

Result<Ref<Array>> poolsOf(Thread& thread, Handle<Object> manager) {
  return selectBeans(thread, &Beans::pool, [&](Pool pool) { return manages(poolOf(manager), pool); });
}

Result<Ref<Array>> managersOf(Thread& thread, Handle<Object> pool) {
  return selectBeans(thread, &Beans::manager, [&](Pool home) { return manages(home, poolOf(pool)); });
}

Result<Ref<Object>> totalUsage(Thread& thread, Handle<Object> /*self*/, bool ofHeap) {
  if (ofHeap) {
    const auto [used, committed, max] = theVm.heap->statistics().heap;
    return usageObject(thread, {static_cast<int64_t>(used), static_cast<int64_t>(committed), static_cast<int64_t>(max)},
                       static_cast<int64_t>(theVm.heap->settings().initialBytes));
  }
  const PoolUsages usages = measureWithPeaks();
  const PoolUsage& metadata = usages[Pool::Metaspace];
  const PoolUsage& code = usages[Pool::CodeCache];
  return usageObject(thread, {metadata.used + code.used, metadata.committed + code.committed, metadata.max + code.max});
}

Result<Ref<Object>> poolUsage(Thread& thread, Handle<Object> pool) {
  return usageObject(thread, measureWithPeaks()[poolOf(pool)]);
}

Result<Ref<Object>> poolPeak(Thread& thread, Handle<Object> pool) {
  return usageObject(thread, peakUsage(poolOf(pool)));
}
void resetPoolPeak(Thread& /*thread*/, Handle<Object> pool) { resetPeakUsage(poolOf(pool)); }

Result<Ref<Object>> collectionUsage(Thread& thread, Handle<Object> pool) {
  return isOfHeap(poolOf(pool)) ? TRY(usageObject(thread, usageAfterCollection(poolOf(pool)))) : nullptr;
}

gc::CollectionTotals totalsOf(Handle<Object> collector) {
  const gc::Statistics statistics = theVm.heap->statistics();
  if (!exists(Pool::Eden))
    return {statistics.scavenges.count + statistics.globals.count,
            statistics.scavenges.nanos + statistics.globals.nanos};
  return collectorOf(collector) == Collector::Scavenge ? statistics.scavenges : statistics.globals;
}
int64_t collectionsSoFar(Thread& /*thread*/, Handle<Object> collector) { return totalsOf(collector).count; }
int64_t collectionMillis(Thread& /*thread*/, Handle<Object> collector) {
  return totalsOf(collector).nanos / port::kNanosPerMilli;
}

Result<Ref<Object>> lastInfo(Thread& thread, Handle<Object> builder, Handle<Object> collector, int32_t /*extraCount*/,
                             Handle<Array> /*extras*/, Handle<Array> /*types*/, Handle<Array> /*before*/,
                             Handle<Array> /*after*/) {
  const Collection& last = lastCollection(collectorOf(collector));
  return last.number == 0 ? nullptr : TRY(infoObject(thread, last, builder));
}

// A GcInfo has one attribute beyond the standard ones.
int32_t extraAttributeCount(Object* /*builder*/, Object* /*collector*/) { return 1; }

Result<> describeExtraAttributes(Thread& thread, Handle<Object> /*builder*/, Handle<Object> /*collector*/,
                                 int32_t /*count*/, Handle<Array> names, Handle<Array> types,
                                 Handle<Array> descriptions) {
  types->elements<uint16_t>()[0] = 'I';
  const Ref<Object> name = TRY(newString(thread, "GcThreadCount"));
  names->store(0, name);
  const Ref<Object> description = TRY(newString(thread, "The number of threads that did the collection"));
  descriptions->store(0, description);
  return {};
}

bool logsCollections(Object* /*self*/) { return logging::isVerbose(logging::Subject::Collections); }
void setLogsCollections(Thread& /*thread*/, Handle<Object> /*self*/, bool isOn) {
  logging::setVerbose(logging::Subject::Collections, isOn);
}

}  // namespace

Handle<Object> beanOf(Pool pool) { return beans[pool].pool; }
Handle<Object> beanOf(Collector collector) { return beans[homeOf(collector)].manager; }

Pool poolOf(Handle<Object> bean) {
  const auto isIt = [&](const Beans& each) { return each.pool.get() == bean || each.manager.get() == bean; };
  return static_cast<Pool>(std::ranges::find_if(beans.values, isIt) - beans.values.begin());
}

Collector collectorOf(Handle<Object> bean) { return collectorAt(poolOf(bean)); }

Result<Ref<Object>> usageObject(Thread& thread, PoolUsage usage, int64_t initial) {
  return known::MemoryUsage::constructor.construct(thread, initial, usage.used, usage.committed, usage.max);
}

Result<Ref<Object>> infoObject(Thread& thread, Collection collection, Handle<Object> builder) {
  Class* component = TRY(known::MemoryUsage::klass.load(thread));
  const std::vector<Pool> pools = existingPools();
  auto usageArray = [&](const PoolUsages& usages) {
    return buildArray(thread, *component, pools.size(),
                      [&](size_t i) { return usageObject(thread, usages[pools[i]]); });
  };
  Handle<Array> before = thread.hold(TRY(usageArray(collection.before)));
  Handle<Array> after = thread.hold(TRY(usageArray(collection.after)));
  Handle<Array> extras = thread.hold(TRY(buildArray(thread, *coreClasses.object, 1, [&](size_t /*index*/) {
    return box(thread, Type::Int, toSlot(collection.threads));
  })));
  return known::GcInfo::constructor.construct(thread, builder, collection.number, collection.startMillis,
                                              collection.endMillis, before, after, extras);
}

void bindMemoryManagementNatives(NativeTable& natives) {
  constexpr auto kMemory = "sun/management/MemoryImpl";
  natives.bind<allBeans<&Beans::pool>>(kMemory, "getMemoryPools0");
  natives.bind<allBeans<&Beans::manager>>(kMemory, "getMemoryManagers0");
  natives.bind<totalUsage>(kMemory, "getMemoryUsage0");
  natives.bind<setLogsCollections>(kMemory, "setVerboseGC");
  natives.bindLeaf<logsCollections>("sun/management/VMManagementImpl", "getVerboseGC");

  constexpr auto kPool = "sun/management/MemoryPoolImpl";
  natives.bind<managersOf>(kPool, "getMemoryManagers0");
  natives.bind<poolUsage>(kPool, "getUsage0");
  natives.bind<poolPeak>(kPool, "getPeakUsage0");
  natives.bind<resetPoolPeak>(kPool, "resetPeakUsage0");
  natives.bind<collectionUsage>(kPool, "getCollectionUsage0");

  constexpr auto kInfoBuilder = "com/sun/management/internal/GcInfoBuilder";
  natives.bind<poolsOf>("sun/management/MemoryManagerImpl", "getMemoryPools0");
  natives.bind<collectionsSoFar>("sun/management/GarbageCollectorImpl", "getCollectionCount");
  natives.bind<collectionMillis>("sun/management/GarbageCollectorImpl", "getCollectionTime");
  natives.bind<lastInfo>(kInfoBuilder, "getLastGcInfo0");
  natives.bind<describeExtraAttributes>(kInfoBuilder, "fillGcAttributeInfo");
  natives.bindLeaf<extraAttributeCount>(kInfoBuilder, "getNumGcExtAttributes");
}

}  // namespace vm
