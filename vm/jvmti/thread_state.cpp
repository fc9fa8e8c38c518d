#include "vm/jvmti/thread_state.h"

#include <algorithm>

#include "vm/jvmti/suspension.h"
#include "vm/model/thread_list.h"
#include "vm/threads/virtual_thread_object.h"

namespace vm::jvmti {
namespace {

jint statusOf(Ref<Object> javaThread) {
  if (isVirtualThread(javaThread)) return static_cast<jint>(statusOfVirtualThread(javaThread));
  if (!hasPlatformFields(javaThread)) return 0;
  // A carrier counts as waiting for its virtual thread.
  const Thread* runner = runnerOf(javaThread);
  if (runner != nullptr && acquire(runner->currentThread) != javaThread.get())
    return JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_WAITING | JVMTI_THREAD_STATE_WAITING_INDEFINITELY;
  return static_cast<jint>(platform_thread::kStatus.get(javaThread));
}

}  // namespace

jint stateOf(Ref<Object> javaThread) {
  const jint status = statusOf(javaThread);
  if ((status & JVMTI_THREAD_STATE_ALIVE) == 0) return status;
  return status | (isSuspended(javaThread) ? JVMTI_THREAD_STATE_SUSPENDED : 0) |
         (known::Thread::interrupted.get(javaThread) ? JVMTI_THREAD_STATE_INTERRUPTED : 0);
}

jint stateOf(const ThreadView& view) {
  const jint state = stateOf(view.object());
  if ((state & JVMTI_THREAD_STATE_RUNNABLE) == 0 || view.runner() == nullptr) return state;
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
    if (isAlive(thread)) threads.push_back(thread.javaThread);
  });
  std::ranges::reverse(threads);
  return threads;
}

}  // namespace vm::jvmti
