#include "vm/jvmti/post.h"

#include <optional>

#include "vm/calls/work_scope.h"
#include "vm/interpreter/frames.h"
#include "vm/jni/environment.h"

namespace vm::jvmti {

jobject Delivery::local(Ref<Object> object) const { return jni::newLocal(thread, object); }

void postTo(Environment& env, Thread& thread, jvmtiEvent event, Deliver deliver) {
  const ThreadId id = thread.currentThread == nullptr ? kNoThread : idOfThread(Ref<Object>(thread.currentThread));
  void* callback = env.callbackOf(event);
  if (callback == nullptr || thread.tools.isSwitchingThreads || !isDue(env, event, id)) return;
  JNIEnv* jni = jni::environmentOf(thread);
  const WorkScope scope(thread);
  // To JNI and to the stack walkers, the callback then looks like a call that compiled code has made out of Java.
  std::optional<Boundary> boundary;
  if (thread.stack.exitSp != 0) boundary.emplace(thread, firstFreeSlot(*thread.stack.frame));
  Object** outerCallBase = std::exchange(thread.jni.callBase, thread.handles.top);
  const char* outerUncheckedCall = std::exchange(thread.jni.state->uncheckedCall, nullptr);
  deliver({env, thread, env.phase() == Phase::Primordial ? nullptr : jni, callback});
  thread.takeException();
  jni::popCallFrames(thread);
  thread.jni.state->uncheckedCall = outerUncheckedCall;
  thread.jni.callBase = outerCallBase;
}

void post(Thread& thread, jvmtiEvent event, Deliver deliver) {
  if (isWanted(event)) forEachEnvironment([&](Environment& env) { postTo(env, thread, event, deliver); });
}

void postRestricted(jvmtiEvent event, FunctionRef<void(Environment&, void*)> deliver) {
  forEachEnvironment([&](Environment& env) {
    void* callback = env.callbackOf(event);
    if (callback != nullptr && isDue(env, event, kNoThread)) deliver(env, callback);
  });
}

}  // namespace vm::jvmti
