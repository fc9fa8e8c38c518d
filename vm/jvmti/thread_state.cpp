#include "vm/jvmti/thread_state.h"

#include <algorithm>

#include "vm/jvmti/suspension.h"
#include "vm/model/thread_list.h"
#include "vm/threads/virtual_thread_object.h"

namespace vm::jvmti {
namespace {

bool isCarrying(Ref<Object> javaThread) {
  const Thread* runner = isVirtualThread(javaThread) ? nullptr : runnerOf(javaThread);
  return runner != nullptr && acquire(runner->currentThread) != javaThread.get();
}

jint statusOf(Ref<Object> javaThread) {
  if (isVirtualThread(javaThread)) return static_cast<jint>(statusOfVirtualThread(javaThread));
  if (!hasPlatformFields(javaThread)) return 0;
  // A carrier counts as waiting for its virtual thread.
  if (isCarrying(javaThread))
    return JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_WAITING | JVMTI_THREAD_STATE_WAITING_INDEFINITELY;
  return static_cast<jint>(platform_thread::kStatus.get(javaThread));
}

}  // namespace

jint stateOf(Ref<Object> javaThread) {
  const jint status = statusOf(javaThread);
  if ((status & JVMTI_THREAD_STATE_ALIVE) == 0) return status;
  // A carrier's flag is only a copy of its virtual thread's.
  const bool isInterrupted = known::Thread::interrupted.get(javaThread) && !isCarrying(javaThread);
  return status | (isSuspended(javaThread) ? JVMTI_THREAD_STATE_SUSPENDED : 0) |
         (isInterrupted ? JVMTI_THREAD_STATE_INTERRUPTED : 0);
}

jint stateOf(const ThreadView& view) {
  const jint state = stateOf(view.object());
  if ((state & JVMTI_THREAD_STATE_RUNNABLE) == 0 || view.runner() == nullptr) return state;
  // A native method that is calling one of these functions has left native code.
  if (view.runner() == Thread::currentOrNull() || isInSuspendCall(*view.runner())) return state;
  const FrameCursor newest = view.frames();
  const bool isInNative = newest ? newest.method().jni.signature != nullptr : view.runner()->tools.isAgentThread;
  return state | (isInNative ? JVMTI_THREAD_STATE_IN_NATIVE : 0);
}

bool hasPlatformFields(Ref<Object> javaThread) {
  return !known::Thread::holder.exists() || known::Thread::holder.get(javaThread);
}

std::vector<Object*> livePlatformThreads() {
  std::vector<Object*> threads;
  forEachThread([&](const Thread& thread) {
    if (isAlive(thread) && thread.identity.internalName == nullptr) threads.push_back(thread.javaThread);
  });
  std::ranges::reverse(threads);
  return threads;
}

}  // namespace vm::jvmti
