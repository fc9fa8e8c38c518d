#include "vm/jvmti/life_cycle.h"

#include "hooks/process_events.h"
#include "vm/jvmti/agent_libraries.h"
#include "vm/jvmti/post.h"
#include "vm/jvmti/raw_monitors.h"
#include "vm/jvmti/registry.h"
#include "vm/jvmti/tags.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/tool_events.h"
#include "vm/threads/suspension_scope.h"

namespace vm::jvmti {
namespace {

void beginStartPhase(Thread& thread, Stage stage) {
  enterStage(stage);
  post(thread, JVMTI_EVENT_VM_START, [&](const Delivery& to) {
    if (to.env.has(Capability::EarlyVmStart) == (stage == Stage::EarlyStart)) to.call<jvmtiEventVMStart>(to.jni);
  });
}

void onBaseClassesReady(tool_events::BaseClassesReady& event) { beginStartPhase(event.thread, Stage::EarlyStart); }
void onModulesReady(tool_events::ModulesReady& event) { beginStartPhase(event.thread, Stage::Start); }

void onVmDying(tool_events::VmDying& event) {
  Thread& thread = event.thread;
  static std::atomic<Thread*> firstCaller = nullptr;
  if (Thread* earlier = nullptr; !firstCaller.compare_exchange_strong(earlier, &thread)) {
    if (earlier == &thread) return;  // a callback has ended the VM
    const SafeRegion untilExit(thread);
    for (port::Parker forever;;) forever.park();
  }
  tool_events::fire(tool_events::PlatformThreadEnding{thread});
  forEachEnvironment([&](Environment& env) { sendOutstandingFrees(env, thread); });
  post(thread, JVMTI_EVENT_VM_DEATH, [](const Delivery& to) { to.call<jvmtiEventVMDeath>(to.jni); });
  enterStage(Stage::Dead);
  unloadAgents(thread);
}

void onQuitRequested(hooks::QuitRequested& event) { requestDataDump(*event.thread); }

void onResourceExhausted(tool_events::ResourceExhausted& event) {
  // A callback that allocates is likely to run out of memory too.
  static thread_local bool isPosting = false;
  if (std::exchange(isPosting, true)) return;
  const std::string message(event.message);
  const jint flags = JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR |
                     (message == kHeapSpaceMessage ? JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP : 0) |
                     (message == kNoThreadMessage ? JVMTI_RESOURCE_EXHAUSTED_THREADS : 0);
  post(event.thread, JVMTI_EVENT_RESOURCE_EXHAUSTED,
       [&](const Delivery& to) { to.call<jvmtiEventResourceExhausted>(to.jni, flags, nullptr, message.c_str()); });
  isPosting = false;
}

}  // namespace

bool wantsWholeBoot() {
  return anyEnvironmentHas(Capability::EarlyVmStart) || anyEnvironmentHas(Capability::EarlyClassHookEvents) ||
         (anyEnvironmentHas(Capability::AllClassHookEvents) && isWanted(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK));
}

void requestDataDump(Thread& thread) {
  if (!isWanted(JVMTI_EVENT_DATA_DUMP_REQUEST)) return;
  const SuspensionScope callingAgents(thread, Suspension::Obeyed);
  post(thread, JVMTI_EVENT_DATA_DUMP_REQUEST, [](const Delivery& to) { to.call<jvmtiEventDataDumpRequest>(); });
}

void beginPrimordialPhase() {
  adoptRawMonitorsOfOnLoad();
  enterStage(Stage::Primordial);
}

void beginLivePhase(Thread& thread) {
  enterStage(Stage::Live);
  // An agent's library may have Agent_OnUnload and make no environment, so the end is awaited in every run.
  listenIf<tool_events::VmDying, onVmDying>(true);
  startOldStyleAgents(thread);
  post(thread, JVMTI_EVENT_VM_INIT, [](const Delivery& to) { to.call<jvmtiEventVMInit>(to.jni, to.currentThread()); });
  // The main thread started too early for agents to hear of it.
  tool_events::fire(tool_events::PlatformThreadStarting{thread});
}

void addLifeCycleEvents(Registry& registry) {
  listenIf<tool_events::BaseClassesReady, onBaseClassesReady>(true);
  listenIf<tool_events::ModulesReady, onModulesReady>(true);
  listenIf<hooks::QuitRequested, onQuitRequested>(true);
  listenIf<tool_events::ResourceExhausted, onResourceExhausted>(true);
  registry.offer(Capability::EarlyVmStart, {.needsOnLoad = true});
  registry.offer(Capability::ResourceExhaustionHeapEvents);
  registry.offer(Capability::ResourceExhaustionThreadsEvents);
}

}  // namespace vm::jvmti
