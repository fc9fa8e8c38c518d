// The events that only pass on what the runtime reports: those of classes, platform threads, monitors and native
// methods.
#include "vm/jvmti/identifiers.h"
#include "vm/jvmti/post.h"
#include "vm/jvmti/registry.h"
#include "vm/runtime/tool_events.h"

namespace vm::jvmti {
namespace {

using namespace tool_events;

// Each pair of events that these two serve has one type of callback.
template <typename Event, jvmtiEvent Number>
void postClassEvent(Event& event) {
  post(event.thread, Number,
       [&](const Delivery& to) { to.call<jvmtiEventClassLoad>(to.jni, to.currentThread(), to.local(event.type)); });
}

template <typename Event, jvmtiEvent Number>
void postContention(Event& event) {
  post(event.thread, Number, [&](const Delivery& to) {
    to.call<jvmtiEventMonitorContendedEnter>(to.jni, to.currentThread(), to.local(event.object));
  });
}

void onEntered(MonitorEntered& event) {
  Object* const* outer = std::exchange(event.thread.locking.justEntered, event.object.slot());
  postContention<MonitorEntered, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED>(event);
  event.thread.locking.justEntered = outer;
}

void onWaiting(MonitorWaiting& event) {
  post(event.thread, JVMTI_EVENT_MONITOR_WAIT, [&](const Delivery& to) {
    to.call<jvmtiEventMonitorWait>(to.jni, to.currentThread(), to.local(event.object), event.millis);
  });
}

void onWaited(MonitorWaited& event) {
  post(event.thread, JVMTI_EVENT_MONITOR_WAITED, [&](const Delivery& to) {
    to.call<jvmtiEventMonitorWaited>(to.jni, to.currentThread(), to.local(event.object), event.hasTimedOut);
  });
}

void onThreadStarting(PlatformThreadStarting& event) { postThreadEvent(event.thread, JVMTI_EVENT_THREAD_START); }

void onThreadEnding(PlatformThreadEnding& event) {
  // A virtual thread that ends the VM gets no ThreadEnd.
  if (event.thread.currentThread != event.thread.javaThread) return;
  postThreadEvent(event.thread, JVMTI_EVENT_THREAD_END);
  forgetCurrentThread(event.thread);
}

void onNativeBinding(NativeBinding& event) {
  post(event.thread, JVMTI_EVENT_NATIVE_METHOD_BIND, [&](const Delivery& to) {
    to.call<jvmtiEventNativeMethodBind>(to.jni, to.jni == nullptr ? nullptr : to.currentThread(), idOf(event.method),
                                        event.function, &event.function);
  });
}

}  // namespace

void addRuntimeEvents(Registry& registry) {
  constexpr jvmtiEvent kLoad = JVMTI_EVENT_CLASS_LOAD;
  constexpr jvmtiEvent kPrepare = JVMTI_EVENT_CLASS_PREPARE;
  forward<ClassDefined, postClassEvent<ClassDefined, kLoad>, kLoad>(registry);
  forward<ClassPrepared, postClassEvent<ClassPrepared, kPrepare>, kPrepare>(registry);

  forward<PlatformThreadStarting, onThreadStarting, JVMTI_EVENT_THREAD_START>(registry);
  listenIf<PlatformThreadEnding, onThreadEnding>(true);

  constexpr jvmtiEvent kEnter = JVMTI_EVENT_MONITOR_CONTENDED_ENTER;
  registry.offer(Capability::MonitorEvents);
  forward<MonitorEntering, postContention<MonitorEntering, kEnter>, kEnter>(registry);
  forward<MonitorEntered, onEntered, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED>(registry);
  forward<MonitorWaiting, onWaiting, JVMTI_EVENT_MONITOR_WAIT>(registry);
  forward<MonitorWaited, onWaited, JVMTI_EVENT_MONITOR_WAITED>(registry);

  registry.offer(Capability::NativeMethodBindEvents);
  forward<NativeBinding, onNativeBinding, JVMTI_EVENT_NATIVE_METHOD_BIND>(registry);
}

}  // namespace vm::jvmti
