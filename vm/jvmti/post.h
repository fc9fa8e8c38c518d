// Sends an event to each environment that wants it:
//
//   post(thread, JVMTI_EVENT_CLASS_LOAD, [&](const Delivery& to) {
//     to.call<jvmtiEventClassLoad>(to.jni, to.currentThread(), to.local(type));
//   });
//
// A callback may do anything that a native method may, so post only where a safepoint is allowed.
#pragma once

#include <optional>

#include "vm/calls/work_scope.h"
#include "vm/interpreter/frames.h"
#include "vm/jvmti/events.h"
#include "vm/model/class.h"

namespace vm::jvmti {

// Prepares a Running thread to call an agent's code, as the call of a native method would. The agent gets a frame of
// JNI local references. A pending exception is set aside meanwhile, and any that the agent leaves is dropped.
class AgentScope {
 public:
  explicit AgentScope(Thread& thread);
  ~AgentScope();
  AgentScope(const AgentScope&) = delete;
  AgentScope& operator=(const AgentScope&) = delete;

  [[nodiscard]] JNIEnv* jni() const { return jni_; }

 private:
  Thread& thread_;
  JNIEnv* jni_;
  WorkScope work_;
  // If compiled code has called out, JNI and the stack walkers then see the same as under a native method.
  std::optional<Boundary> boundary_;
  Object** outerCallBase_;
  const char* outerUncheckedCall_;
};

// One event on its way to one environment. Until `call`, the thread is Running, in an AgentScope.
struct Delivery {
  Environment& env;
  Thread& thread;
  JNIEnv* jni;  // null in the primordial phase
  void* callback;

  [[nodiscard]] jobject local(Ref<Object> object) const;
  [[nodiscard]] jclass local(const Class& type) const { return static_cast<jclass>(local(type.mirror())); }
  [[nodiscard]] jthread currentThread() const { return local(Ref<Object>(thread.currentThread)); }

  // Callback is the type that jvmti.h gives it. The arguments are those after the environment. The thread is Safe
  // during the call, and if it is suspended meanwhile, it blocks before this returns.
  template <typename Callback, typename... Args>
  void call(Args... args) const {
    const SafeRegion inAgent(thread);
    reinterpret_cast<Callback>(callback)(&env, args...);
  }
};

using Deliver = FunctionRef<void(const Delivery&)>;

// `deliver` may leave out an environment by not calling it. Nothing is sent while a virtual thread is being
// mounted or unmounted.
void post(Thread& thread, jvmtiEvent event, Deliver deliver);
// The same for an event whose only argument is the current thread.
void postThreadEvent(Thread& thread, jvmtiEvent event);
// The same for one environment, if it wants the event.
void postTo(Environment& env, Thread& thread, jvmtiEvent event, Deliver deliver);

// For an event whose callback gets no JNIEnv and may not enter the VM, such as GarbageCollectionStart. The calling
// thread stays as it is, and need not be attached. `callback` has the type that jvmti.h gives it.
void postRestricted(jvmtiEvent event, FunctionRef<void(Environment& env, void* callback)> deliver);

}  // namespace vm::jvmti
