// ForceGarbageCollection, and the events at the start and the end of each pause of the collector.
#include "gc/heap.h"
#include "hooks/gc_events.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/post.h"
#include "vm/jvmti/tags.h"
#include "vm/model/vm.h"

namespace vm::jvmti {
namespace {

// The callbacks of the two events have the same type.
template <jvmtiEvent Event, typename Hook>
void postPause(Hook& /*hook*/) {
  postRestricted(Event, [](Environment& env, void* callback) {
    reinterpret_cast<jvmtiEventGarbageCollectionStart>(callback)(&env);
  });
}

template <jvmtiEvent Event, typename Hook>
void connect(Registry& registry) {
  registry.onEventsChanged(bitOf(Event),
                           [](Thread* /*thread*/) { listenIf<Hook, postPause<Event, Hook>>(isWanted(Event)); });
}

jvmtiError forceCollection(Call& call) {
  theVm.heap->collect(call.thread, gc::CollectionReason::Dump);
  sendOutstandingFrees(call.env, call.thread);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addCollectionEvents(Registry& registry) {
  registry.offer(Capability::GarbageCollectionEvents);
  JVMTI_ENTRY(registry, ForceGarbageCollection, forceCollection, kLive);
  connect<JVMTI_EVENT_GARBAGE_COLLECTION_START, hooks::PauseStarted>(registry);
  connect<JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, hooks::PauseEnded>(registry);
}

}  // namespace vm::jvmti
