// The JDK's calls, and the switches of suspension.h that they begin and end:
//
//   first run      Mount(true) [ ... Start ]    the thread's code    Unmount(true) [ ... Unmount(false) ]
//   later runs     Mount(true) [ ... Mount(false) ]
//   last run                                    the thread's code    End [ ... Unmount(false) ]
#include "vm/jvmti/virtual_threads.h"

#include "vm/jvmti/entry.h"
#include "vm/jvmti/post.h"
#include "vm/jvmti/suspension.h"
#include "vm/jvmti/thread_view.h"
#include "vm/known/known.h"
#include "vm/known/tables/intrinsics.h"
#include "vm/runtime/code_changes.h"
#include "vm/runtime/tool_events.h"

namespace vm::jvmti {
namespace {

ThreadId currentId(const Thread& thread) { return idOfThread(Ref<Object>(thread.currentThread)); }

void finishMounting(Thread& thread) {
  endSwitch(thread);
  postThreadEvent(thread, kVirtualThreadMount);
}

void beginUnmounting(Thread& thread) {
  postThreadEvent(thread, kVirtualThreadUnmount);
  beginSwitch(thread, currentId(thread));
}

Slot onStart(Thread& thread, Slot* /*arguments*/) {
  endSwitch(thread);
  postThreadEvent(thread, kVirtualThreadStart);
  postThreadEvent(thread, kVirtualThreadMount);
  return {};
}

Slot onEnd(Thread& thread, Slot* /*arguments*/) {
  postThreadEvent(thread, kVirtualThreadUnmount);
  postThreadEvent(thread, kVirtualThreadEnd);
  forgetCurrentThread(thread);
  beginSwitch(thread, currentId(thread));
  return {};
}

// The next three get the virtual thread, and true if the switch begins.
Slot onMount(Thread& thread, Slot* arguments) {
  arguments[1].as<bool>() ? beginMounting(thread, thread.hold(Ref<Object>(arguments[0].object())))
                          : finishMounting(thread);
  return {};
}

Slot onUnmount(Thread& thread, Slot* arguments) {
  arguments[1].as<bool>() ? beginUnmounting(thread) : endSwitch(thread);
  return {};
}

// JDK 21 makes the carrier the current thread for a moment, in order to call the scheduler. That may block, so nobody
// waits for the end of this switch.
Slot onHideFrames(Thread& thread, Slot* arguments) {
  arguments[1].as<bool>() ? beginSwitch(thread, kNoThread) : endSwitch(thread);
  return {};
}

// JDK 25 marks the code that holds a lock which mounting and unmounting need.
Slot onDisableSuspend(Thread& thread, Slot* arguments) {
  // A thread may have been inside such code when the watch began.
  static thread_local bool isDisabled = false;
  const bool disables = arguments[0].as<bool>();
  if (disables) thread.pollSafepoint();
  if (std::exchange(isDisabled, disables) != disables) thread.tools.suspensionDeferrals += disables ? 1 : -1;
  if (!disables) thread.pollSafepoint();
  return {};
}

void onUnmountingForMonitor(tool_events::UnmountingForMonitor& event) { beginUnmounting(event.thread); }
void onMountedAfterMonitor(tool_events::MountedAfterMonitor& event) { finishMounting(event.thread); }

void replaceNotifications(const Class& virtualThread) {
  namespace Virtual = known::VirtualThread;
  constexpr std::pair<KnownMethod, NativeFunction> kReplacements[] = {
      {Virtual::notifyStart, onStart},           {Virtual::notifyEnd, onEnd},
      {Virtual::notifyMount, onMount},           {Virtual::notifyUnmount, onUnmount},
      {Virtual::notifyHideFrames, onHideFrames}, {Virtual::notifyDisableSuspend, onDisableSuspend}};
  for (const auto& [notification, function] : kReplacements) {
    if (!notification.exists()) continue;
    Method& method = notification.in(virtualThread);
    method.intrinsic = Intrinsic::None;
    method.leaf = nullptr;
    method.native = reinterpret_cast<void*>(function);
    method.entry = MethodEntry::Native;
    method.compiledEntry = reinterpret_cast<const void*>(port::kCodeCacheRange.start);
  }
}

// No virtual thread has run by the time of either event.
void onModulesReady(tool_events::ModulesReady& /*event*/) {
  if (const Class* type = known::VirtualThread::klass.ifLoaded()) replaceNotifications(*type);
}

void onClassDefined(tool_events::ClassDefined& event) {
  if (known::VirtualThread::klass.is(event.type)) replaceNotifications(event.type);
}

// The two extension functions.
jvmtiError getVirtualThread(Call& call, jthread reference, jthread& result) {
  const Handle<Object> carrier =
      reference == nullptr ? Handle<Object>(&call.thread.javaThread) : threadObjectOf(reference);
  if (!carrier || isVirtualThread(carrier)) return JVMTI_ERROR_INVALID_THREAD;
  return inspectThread(call.thread, carrier, [&](const ThreadView& view) {
    const Thread& runner = *view.runner();
    call.giveLocal(result, runner.currentThread == runner.javaThread ? nullptr : Ref<Object>(runner.currentThread));
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError getCarrierThread(Call& call, ThreadOrCurrent virtualThread, jthread& result) {
  if (!isVirtualThread(virtualThread)) return JVMTI_ERROR_INVALID_THREAD;
  if (!isAliveThread(virtualThread)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  call.giveLocal(result, known::VirtualThread::carrierThread.get(virtualThread));
  return JVMTI_ERROR_NONE;
}

template <auto Work>
ExtensionFunction describe(const char* id, const char* description) {
  jvmtiError (*function)(jvmtiEnv*, jthread, jthread*) = nullptr;
  setEntry<Work, kStartOrLive, Capability::SupportVirtualThreads>(function);
  return {
      id,
      description,
      asExtension(function),
      {parameter("Thread", JVMTI_KIND_IN, JVMTI_TYPE_JTHREAD), parameter("Result", JVMTI_KIND_OUT, JVMTI_TYPE_JTHREAD)},
      {JVMTI_ERROR_MUST_POSSESS_CAPABILITY, JVMTI_ERROR_INVALID_THREAD}};
}

}  // namespace

void watchVirtualThreads(Thread* thread) {
  static bool isWatching = false;
  if (!known::VirtualThread::klass.exists() || std::exchange(isWatching, true)) return;
  listenIf<tool_events::ModulesReady, onModulesReady>(true);
  listenIf<tool_events::ClassDefined, onClassDefined>(true);
  auto begin = [] {
    listenIf<tool_events::UnmountingForMonitor, onUnmountingForMonitor>(true);
    listenIf<tool_events::MountedAfterMonitor, onMountedAfterMonitor>(true);
    if (currentStage() != Stage::Live) return;
    if (const Class* type = known::VirtualThread::klass.ifLoaded()) replaceNotifications(*type);
  };
  if (thread == nullptr) return begin();
  changeBodies(*thread, begin, [](const Method& method) { return known::VirtualThread::klass.is(*method.holder); });
}

void addVirtualThreadFunctions(Registry& registry) {
  if (!known::VirtualThread::klass.exists()) return;
  registry.offer(Capability::SupportVirtualThreads, {.onFirstAcquired = watchVirtualThreads});
  registry.extensions.push_back(describe<getVirtualThread>("com.sun.hotspot.functions.GetVirtualThread",
                                                           "Gives the virtual thread that a thread is carrying"));
  registry.extensions.push_back(describe<getCarrierThread>("com.sun.hotspot.functions.GetCarrierThread",
                                                           "Gives the thread that is carrying a virtual thread"));
}

}  // namespace vm::jvmti
