// The Java objects that stand for the memory pools and the collectors, which memory.cpp makes and the notifications
// use.
#pragma once

#include "vm/jdk/management/collections.h"
#include "vm/jdk/management/pools.h"
#include "vm/model/thread.h"

namespace vm {

// Java code has got a bean from the VM before it calls a native method of one, so by then they all exist.
Handle<Object> beanOf(Pool pool);
Handle<Object> beanOf(Collector collector);
Pool poolOf(Handle<Object> bean);
Collector collectorOf(Handle<Object> bean);

// A java.lang.management.MemoryUsage.
Result<Ref<Object>> usageObject(Thread& thread, PoolUsage usage, int64_t initial = PoolUsage::kUndefined);
// A com.sun.management.GcInfo.
Result<Ref<Object>> infoObject(Thread& thread, Collection collection, Handle<Object> builder);

}  // namespace vm
