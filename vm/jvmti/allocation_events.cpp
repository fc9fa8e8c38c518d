// SampledObjectAlloc and VMObjectAlloc. runtime/allocation_reports.h says which objects each of them gets.
#include "gc/heap.h"
#include "vm/jvmti/compiler_restrictions.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/post.h"
#include "vm/jvmti/service_thread.h"
#include "vm/runtime/allocation_reports.h"
#include "vm/runtime/allocation_sampler.h"

namespace vm::jvmti {
namespace {

// The callbacks of the two events have the same type.
template <jvmtiEvent Event>
void postAllocation(Thread& thread, Handle<Object> object) {
  post(thread, Event, [&](const Delivery& to) {
    to.call<jvmtiEventVMObjectAlloc>(to.jni, to.currentThread(), to.local(object.get()), to.local(object->type()),
                                     static_cast<jlong>(gc::objectSize(object.get().get())));
  });
}

template <jvmtiEvent Event, auto Receiver, auto Restriction>
void connectReceiver(Thread* thread) {
  if (!isWanted(Event)) {
    allocationReports.*Receiver = nullptr;
  } else if (restrictCompiler(thread, allocationReports.*Restriction)) {
    allocationReports.*Receiver = postAllocation<Event>;
    if (thread != nullptr) restartSampling(*thread);
  } else {
    startServiceThread();
    runOnServiceThread([](Thread& serviceThread) {
      const SafeRegion asAnAgentWould(serviceThread);
      connectReceiver<Event, Receiver, Restriction>(ChangeScope().thread());
    });
  }
}

jvmtiError setSamplingInterval(Environment& /*env*/, jint bytes) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  setAllocationInterval(bytes);
  if (Thread* thread = callerOrNull()) {
    const RunningRegion running(*thread);
    restartSampling(*thread);
  }
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addAllocationEvents(Registry& registry) {
  using Reports = AllocationReports;
  // The process has one sampling interval, so two agents would disturb each other's estimates.
  registry.offer(Capability::SampledObjectAllocEvents, {.isSolo = true});
  registry.offer(Capability::VmObjectAllocEvents);
  JVMTI_ENTRY(registry, SetHeapSamplingInterval, setSamplingInterval, kOnLoadOrLive,
              Capability::SampledObjectAllocEvents);
  registry.onEventsChanged(
      bitOf(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC),
      connectReceiver<JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, &Reports::ofSamples, &Reports::keepsAllocationsInPlace>);
  registry.onEventsChanged(
      bitOf(JVMTI_EVENT_VM_OBJECT_ALLOC),
      connectReceiver<JVMTI_EVENT_VM_OBJECT_ALLOC, &Reports::ofNatives, &Reports::keepsAllocatingNatives>);
}

}  // namespace vm::jvmti
