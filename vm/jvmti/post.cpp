#include "vm/jvmti/post.h"

#include "vm/jni/environment.h"

namespace vm::jvmti {

AgentScope::AgentScope(Thread& thread)
    : thread_(thread),
      jni_(jni::environmentOf(thread)),
      work_(thread),
      outerCallBase_(std::exchange(thread.jni.callBase, thread.handles.top)),
      outerUncheckedCall_(std::exchange(thread.jni.state->uncheckedCall, nullptr)) {
  if (thread.stack.exitSp != 0) boundary_.emplace(thread, firstFreeSlot(*thread.stack.frame));
}

AgentScope::~AgentScope() {
  thread_.takeException();
  jni::popCallFrames(thread_);
  thread_.jni.state->uncheckedCall = outerUncheckedCall_;
  thread_.jni.callBase = outerCallBase_;
}

jobject Delivery::local(Ref<Object> object) const { return jni::newLocal(thread, object); }

void postTo(Environment& env, Thread& thread, jvmtiEvent event, Deliver deliver) {
  const ThreadId id = thread.currentThread == nullptr ? kNoThread : idOfThread(Ref<Object>(thread.currentThread));
  void* callback = env.callbackOf(event);
  if (callback == nullptr || thread.tools.isSwitchingThreads || !isDue(env, event, id)) return;
  const AgentScope scope(thread);
  deliver({env, thread, env.phase() == Phase::Primordial ? nullptr : scope.jni(), callback});
}

void post(Thread& thread, jvmtiEvent event, Deliver deliver) {
  if (isWanted(event)) forEachEnvironment([&](Environment& env) { postTo(env, thread, event, deliver); });
}

void postThreadEvent(Thread& thread, jvmtiEvent event) {
  post(thread, event, [](const Delivery& to) { to.call<jvmtiEventThreadStart>(to.jni, to.currentThread()); });
}

void postRestricted(jvmtiEvent event, FunctionRef<void(Environment&, void*)> deliver) {
  forEachEnvironment([&](Environment& env) {
    void* callback = env.callbackOf(event);
    if (callback != nullptr && isDue(env, event, kNoThread)) deliver(env, callback);
  });
}

}  // namespace vm::jvmti
