#include "vm/jvmti/events.h"

#include "vm/jvmti/entry.h"
#include "vm/jvmti/tags.h"
#include "vm/jvmti/thread_view.h"

namespace vm::jvmti {
namespace {

struct EventRules {
  PhaseSet phases = 0;  // none if there is no such event
  Capability capability = Capability::None;
  bool isGlobal = false;  // it cannot be enabled for one thread
};

EventRules rulesOf(int event) {
  using enum Capability;
  const bool hasVirtualThreads = (registry().offered & bitOf(SupportVirtualThreads)) != 0;
  const PhaseSet virtualPhases = hasVirtualThreads ? kStartOrLive : 0;
  // clang-format off
  switch (event) {
    case JVMTI_EVENT_VM_START: case JVMTI_EVENT_THREAD_START: return {kStartOrLive, None, true};
    case JVMTI_EVENT_VM_INIT: case JVMTI_EVENT_VM_DEATH: case JVMTI_EVENT_DATA_DUMP_REQUEST: return {kLive, None, true};
    case JVMTI_EVENT_THREAD_END: case JVMTI_EVENT_CLASS_LOAD: case JVMTI_EVENT_CLASS_PREPARE: return {kStartOrLive};
    case JVMTI_EVENT_CLASS_FILE_LOAD_HOOK: return {kPrimordialToLive};
    case JVMTI_EVENT_EXCEPTION: case JVMTI_EVENT_EXCEPTION_CATCH: return {kLive, ExceptionEvents};
    case JVMTI_EVENT_SINGLE_STEP: return {kLive, SingleStepEvents};
    case JVMTI_EVENT_FRAME_POP: return {kLive, FramePopEvents};
    case JVMTI_EVENT_BREAKPOINT: return {kLive, BreakpointEvents};
    case JVMTI_EVENT_FIELD_ACCESS: return {kLive, FieldAccessEvents};
    case JVMTI_EVENT_FIELD_MODIFICATION: return {kLive, FieldModificationEvents};
    case JVMTI_EVENT_METHOD_ENTRY: return {kLive, MethodEntryEvents};
    case JVMTI_EVENT_METHOD_EXIT: return {kLive, MethodExitEvents};
    case JVMTI_EVENT_NATIVE_METHOD_BIND: return {kPrimordialToLive, NativeMethodBindEvents};
    case JVMTI_EVENT_COMPILED_METHOD_LOAD: case JVMTI_EVENT_COMPILED_METHOD_UNLOAD:
      return {kStartOrLive, CompiledMethodLoadEvents, true};
    case JVMTI_EVENT_DYNAMIC_CODE_GENERATED: return {kPrimordialToLive, None, true};
    case JVMTI_EVENT_MONITOR_WAIT: case JVMTI_EVENT_MONITOR_WAITED:
    case JVMTI_EVENT_MONITOR_CONTENDED_ENTER: case JVMTI_EVENT_MONITOR_CONTENDED_ENTERED: return {kLive, MonitorEvents};
    case JVMTI_EVENT_RESOURCE_EXHAUSTED: case kClassUnload: return {kLive};
    case JVMTI_EVENT_GARBAGE_COLLECTION_START: case JVMTI_EVENT_GARBAGE_COLLECTION_FINISH:
      return {kLive, GarbageCollectionEvents};
    case JVMTI_EVENT_OBJECT_FREE: return {kLive, ObjectFreeEvents};
    case JVMTI_EVENT_VM_OBJECT_ALLOC: return {kLive, VmObjectAllocEvents};
    case JVMTI_EVENT_SAMPLED_OBJECT_ALLOC: return {kLive, SampledObjectAllocEvents};
    case kVirtualThreadStart: return {virtualPhases, SupportVirtualThreads, true};
    case kVirtualThreadEnd: case kVirtualThreadMount: case kVirtualThreadUnmount:
      return {virtualPhases, SupportVirtualThreads};
    default: return {};
  }
  // clang-format on
}

// Summaries over all environments. They change only in a ChangeScope.
constinit std::atomic<EventSet> wantedSomewhere = 0;
constinit std::atomic<EventSet> wantedEverywhere = 0;

bool isEnabledOn(const Environment& env, jvmtiEvent event, ThreadId thread) {
  if (env.callbackOf(event) == nullptr) return false;
  if ((env.eventsOfAllThreads & bitOf(event)) != 0) return true;
  if ((env.eventsOfSomeThread & bitOf(event)) == 0) return false;
  const port::LockGuard guard(tablesLock);
  const auto found = env.eventsOfThread.find(thread);
  return found != env.eventsOfThread.end() && (found->second & bitOf(event)) != 0;
}

EventSet eventsWithCallbacks(const Environment& env) {
  EventSet events = 0;
  for (int i = 0; i < kEventCount; ++i) events |= env.callbacks[i] == nullptr ? 0 : EventSet{1} << i;
  return events;
}

void announce(EventSet changed, const ChangeScope& change) {
  EventSet somewhere = 0;
  EventSet everywhere = 0;
  forEachEnvironment([&](Environment& env) {
    const port::LockGuard guard(tablesLock);
    EventSet ofSomeThread = 0;
    for (const auto& [id, events] : env.eventsOfThread) ofSomeThread |= events;
    env.eventsOfSomeThread = ofSomeThread;
    everywhere |= env.eventsOfAllThreads & eventsWithCallbacks(env);
    somewhere |= ofSomeThread & eventsWithCallbacks(env);
  });
  wantedEverywhere = everywhere;
  wantedSomewhere = somewhere | everywhere;
  for (const auto& [events, react] : registry().eventReactions) {
    if ((events & changed) != 0) react(change.thread());
  }
}

jvmtiError setEventCallbacks(Environment& env, const jvmtiEventCallbacks* given, jint bytes) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const ChangeScope change;
  // The struct is an array of pointers, in the order of the events. An older agent's struct is shorter.
  const size_t givenCount = given == nullptr ? 0 : bytes / sizeof(void*);
  EventSet changed = 0;
  for (size_t i = 0; JVMTI_MIN_EVENT_TYPE_VAL + i <= kVirtualThreadEnd; ++i) {
    const auto event = static_cast<jvmtiEvent>(JVMTI_MIN_EVENT_TYPE_VAL + i);
    void* callback = i < givenCount ? reinterpret_cast<void* const*>(given)[i] : nullptr;
    if (env.callbacks[event - kFirstEvent].exchange(callback) != callback) changed |= bitOf(event);
  }
  announce(changed, change);
  return JVMTI_ERROR_NONE;
}

jvmtiError setNotificationMode(Environment& env, jvmtiEventMode mode, jvmtiEvent event, jthread thread) {
  if (thread != nullptr && currentStage() == Stage::OnLoad) return JVMTI_ERROR_INVALID_THREAD;
  if (thread != nullptr && callerOrNull() == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  if (Thread* caller = event == JVMTI_EVENT_OBJECT_FREE ? callerOrNull() : nullptr) {
    const RunningRegion running(*caller);
    sendOutstandingFrees(env, *caller);
  }
  const ChangeScope change;
  if (thread != nullptr && !threadObjectOf(thread)) return JVMTI_ERROR_INVALID_THREAD;
  if (thread != nullptr && !isAliveThread(threadObjectOf(thread))) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  const EventRules rules = rulesOf(event);
  if (rules.phases == 0) return JVMTI_ERROR_INVALID_EVENT_TYPE;
  if (thread != nullptr && rules.isGlobal) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (mode != JVMTI_ENABLE && mode != JVMTI_DISABLE) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const bool enables = mode == JVMTI_ENABLE;
  if (enables && !env.has(rules.capability)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;

  if (enables && event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK && !std::exchange(env.hasEnabledClassFileHook, true))
    env.isRetransformationIncapable = !env.has(Capability::RetransformClasses);
  auto updated = [&](EventSet events) { return enables ? events | bitOf(event) : events & ~bitOf(event); };
  if (thread == nullptr) {
    env.eventsOfAllThreads = updated(env.eventsOfAllThreads);
  } else {
    const ThreadId id = idOfThread(threadObjectOf(thread));
    const port::LockGuard guard(tablesLock);
    if ((env.eventsOfThread[id] = updated(env.eventsOfThread[id])) == 0) env.eventsOfThread.erase(id);
  }
  announce(bitOf(event), change);
  return JVMTI_ERROR_NONE;
}

}  // namespace

bool isWanted(jvmtiEvent event) { return (wantedSomewhere & bitOf(event)) != 0; }

bool isWantedOnAllThreads(jvmtiEvent event) { return (wantedEverywhere & bitOf(event)) != 0; }

bool isWantedOn(jvmtiEvent event, ThreadId thread) {
  bool isFound = isWantedOnAllThreads(event);
  if (!isFound && isWanted(event))
    forEachEnvironment([&](const Environment& env) { isFound |= isEnabledOn(env, event, thread); });
  return isFound;
}

bool isDue(const Environment& env, jvmtiEvent event, ThreadId thread) {
  return isEnabledOn(env, event, thread) && (rulesOf(event).phases & bitOf(env.phase())) != 0;
}

void setCallback(Environment& env, jvmtiEvent event, void* callback, const ChangeScope& change) {
  env.callbacks[event - kFirstEvent] = callback;
  announce(bitOf(event), change);
}

void dropEventsOf(Environment& env, const ChangeScope& change) {
  const EventSet dropped = env.eventsOfAllThreads.exchange(0) | env.eventsOfSomeThread.exchange(0);
  {
    const port::LockGuard guard(tablesLock);
    env.eventsOfThread.clear();
  }
  announce(dropped, change);
}

void forgetCurrentThread(Thread& thread) {
  const ThreadId id = idOfThread(Ref<Object>(thread.currentThread));
  for (auto forget : registry().onThreadEnded) forget(id);
  EventSet dropped = 0;
  forEachEnvironment([&](Environment& env) {
    const port::LockGuard guard(tablesLock);
    if (auto entry = env.eventsOfThread.extract(id)) dropped |= entry.mapped();
  });
  if (dropped == 0) return;
  const SafeRegion asAnAgentWould(thread);
  announce(dropped, ChangeScope());
}

void addEventFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, SetEventCallbacks, setEventCallbacks, kOnLoadOrLive);
  // The variable arguments of this function are reserved, and unused.
  using SetMode = jvmtiError (*)(jvmtiEnv*, jvmtiEventMode, jvmtiEvent, jthread);
  setEntry<setNotificationMode, kOnLoadOrLive>(reinterpret_cast<SetMode&>(registry.functions.SetEventNotificationMode));
}

}  // namespace vm::jvmti
