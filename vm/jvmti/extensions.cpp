// The extension mechanism, through which an agent finds the functions and events that the specification lacks. They
// have the names that HotSpot gives them, because agents ask for them by name.
#include <algorithm>

#include "hooks/class_events.h"
#include "hooks/process_events.h"
#include "vm/jvmti/entry.h"
#include "vm/jvmti/post.h"
#include "vm/jvmti/service_thread.h"

namespace vm::jvmti {
namespace {

struct ExtensionEvent {
  jvmtiEvent number;
  const char* id;
  const char* description;
  jvmtiParamInfo subject;  // the parameter that follows the JNIEnv
};

std::vector<ExtensionEvent> extensionEvents() {
  std::vector<ExtensionEvent> events = {{kClassUnload, "com.sun.hotspot.events.ClassUnload",
                                         "A class has been unloaded",
                                         parameter("Class", JVMTI_KIND_IN_PTR, JVMTI_TYPE_CCHAR)}};
  if ((registry().offered & bitOf(Capability::SupportVirtualThreads)) == 0) return events;
  const jvmtiParamInfo thread = parameter("Virtual Thread", JVMTI_KIND_IN, JVMTI_TYPE_JTHREAD);
  events.push_back(
      {kVirtualThreadMount, "com.sun.hotspot.events.VirtualThreadMount", "A virtual thread has been mounted", thread});
  events.push_back({kVirtualThreadUnmount, "com.sun.hotspot.events.VirtualThreadUnmount",
                    "A virtual thread is about to be unmounted", thread});
  return events;
}

void giveParameters(jint& count, jvmtiParamInfo*& array, std::vector<jvmtiParamInfo> parameters) {
  for (jvmtiParamInfo& each : parameters) each.name = copyString(each.name);
  giveArray(count, array, parameters);
}

jvmtiError getFunctions(Environment& /*env*/, jint& count, jvmtiExtensionFunctionInfo*& array) {
  std::vector<jvmtiExtensionFunctionInfo> all;
  for (const ExtensionFunction& function : registry().extensions) {
    auto& info = all.emplace_back(
        jvmtiExtensionFunctionInfo{function.function, copyString(function.id), copyString(function.description)});
    giveParameters(info.param_count, info.params, function.parameters);
    giveArray(info.error_count, info.errors, function.errors);
  }
  giveArray(count, array, all);
  return JVMTI_ERROR_NONE;
}

jvmtiError getEvents(Environment& /*env*/, jint& count, jvmtiExtensionEventInfo*& array) {
  std::vector<jvmtiExtensionEventInfo> all;
  for (const ExtensionEvent& event : extensionEvents()) {
    auto& info =
        all.emplace_back(jvmtiExtensionEventInfo{event.number, copyString(event.id), copyString(event.description)});
    giveParameters(info.param_count, info.params,
                   {parameter("JNI Environment", JVMTI_KIND_IN_PTR, JVMTI_TYPE_JNIENV), event.subject});
  }
  giveArray(count, array, all);
  return JVMTI_ERROR_NONE;
}

jvmtiError setEventCallback(Environment& env, jint number, jvmtiExtensionEvent callback) {
  if (std::ranges::count(extensionEvents(), number, &ExtensionEvent::number) == 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const ChangeScope change;
  // Agents that are older than the other extension events do not enable this one, and expect it all the same.
  if (number == kClassUnload) env.eventsOfAllThreads |= bitOf(kClassUnload);
  setCallback(env, static_cast<jvmtiEvent>(number), reinterpret_cast<void*>(callback), change);
  return JVMTI_ERROR_NONE;
}

// The world is stopped, so the event is sent later.
void onClassUnloaded(hooks::ClassUnloaded& event) {
  runOnServiceThread([name = std::string(event.type->name->text())](Thread& thread) {
    postFromServiceThread(thread, kClassUnload,
                          [&](const Delivery& to) { to.call<jvmtiExtensionEvent>(to.jni, name.c_str()); });
  });
}

// A listener on a class event would rule out the snapshot, so none is added before the VM has started.
void listenForUnloading(Thread* /*thread*/) {
  if (isWanted(kClassUnload)) startServiceThread();
  if (currentStage() != Stage::OnLoad) listenIf<hooks::ClassUnloaded, onClassUnloaded>(isWanted(kClassUnload));
}

void onVmInitialized(hooks::VmInitialized& /*event*/) { listenForUnloading(nullptr); }

jvmtiError isClassUnloadingEnabled(Environment& /*env*/, jboolean& result) {
  result = JNI_TRUE;
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addExtensionFunctions(Registry& registry) {
  JVMTI_ENTRY(registry, GetExtensionFunctions, getFunctions, kOnLoadOrLive);
  JVMTI_ENTRY(registry, GetExtensionEvents, getEvents, kOnLoadOrLive);
  JVMTI_ENTRY(registry, SetExtensionEventCallback, setEventCallback, kOnLoadOrLive);
  registry.onEventsChanged(bitOf(kClassUnload), listenForUnloading);
  if (currentStage() == Stage::OnLoad) listenIf<hooks::VmInitialized, onVmInitialized>(true);
  jvmtiError (*function)(jvmtiEnv*, jboolean*) = nullptr;
  setEntry<isClassUnloadingEnabled, kAnyPhase>(function);
  registry.extensions.push_back({"com.sun.hotspot.functions.IsClassUnloadingEnabled",
                                 "Says whether the VM unloads classes",
                                 asExtension(function),
                                 {parameter("IsClassUnloadingEnabled", JVMTI_KIND_OUT, JVMTI_TYPE_JBOOLEAN)}});
}

}  // namespace vm::jvmti
