#include "vm/jvmti/debugging.h"

#include <utility>

#include "hooks/thread_events.h"
#include "vm/jvmti/suspension.h"
#include "vm/model/vm.h"
#include "vm/probes/debugged_thread.h"

namespace vm::jvmti {
namespace {

void makeDebuggable(Thread* /*thread*/) {
  if (std::exchange(theVm.settings.isDebuggable, true)) return;
  auto begin = [](const hooks::ThreadStarted& event) {
    switchDebuggedThread(*event.thread, idOfThread(Ref<Object>(event.thread->javaThread)));
  };
  hooks::Hooks::on<hooks::ThreadStarted>(begin, hooks::kFirstAgent).keepForever();
}

}  // namespace

void offerForDebugging(Registry& registry, Capability capability) {
  registry.offer(capability, {.needsOnLoad = true, .onFirstAcquired = makeDebuggable});
}

jvmtiError checkIsHeld(const Call& call, Handle<Object> javaThread) {
  if (!isAliveThread(javaThread)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  // A virtual thread's carrier cannot run while that thread does.
  const Object* named = javaThread.get().get();
  const bool isHeld = named == call.thread.currentThread || named == call.thread.javaThread || isSuspended(javaThread);
  return isHeld ? JVMTI_ERROR_NONE : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
}

}  // namespace vm::jvmti
