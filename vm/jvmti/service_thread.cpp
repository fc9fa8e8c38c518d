#include "vm/jvmti/service_thread.h"

#include <utility>
#include <vector>

#include "hooks/process_events.h"
#include "port/memory.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/threads/internal_thread.h"

namespace vm::jvmti {
namespace {

using Tasks = std::vector<std::function<void(Thread&)>>;

constinit port::Mutex tasksLock{port::LockRank::DeferredEvents};
constinit Tasks* tasks VM_GUARDED_BY(tasksLock) = nullptr;
constinit port::Parker hasTasks;

Tasks takeTasks() {
  const port::LockGuard guard(tasksLock);
  return tasks == nullptr ? Tasks() : std::exchange(*tasks, {});
}

void serve(Thread& thread) {
  while (true) {
    for (const auto& task : takeTasks()) {
      const HandleScope scope(thread);
      task(thread);
      thread.pollSafepoint();
    }
    const SafeRegion idle(thread);
    hasTasks.park();
  }
}

void startThread() {
  const size_t stackBytes = Settings().stackBytes;
  const InternalThread settings{.name = "Agent events",
                                .javaStackBytes = stackBytes,
                                .nativeStackBytes = nativeStackBytesFor(stackBytes),
                                .isAgentThread = true};
  if (!startInternalThread(settings, serve)) port::exhausted("cannot start the thread that sends events to agents");
}

void onVmStarted(hooks::VmStarted& /*event*/) { startThread(); }

}  // namespace

void startServiceThread() {
  static constinit bool isStarted = false;  // the ChangeScope guards it
  if (std::exchange(isStarted, true)) return;
  // A Thread needs the heap, which does not exist during Agent_OnLoad.
  currentStage() == Stage::OnLoad ? static_cast<void>(listenIf<hooks::VmStarted, onVmStarted>(true)) : startThread();
}

void runOnServiceThread(std::function<void(Thread&)> task) {
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  const port::LockGuard guard(tasksLock);
  if (tasks == nullptr) tasks = new Tasks;
  tasks->push_back(std::move(task));
  hasTasks.unpark();
}

// Java code needs a java.lang.Thread, which can be made only once the JDK has booted.
void postFromServiceThread(Thread& thread, jvmtiEvent event, Deliver deliver) {
  if (thread.javaThread == nullptr && currentStage() == Stage::Live &&
      attachUnseenByAgents(thread, systemThreadGroup(), thread.identity.internalName, true).failed())
    thread.takeException();
  post(thread, event, deliver);
}

}  // namespace vm::jvmti
