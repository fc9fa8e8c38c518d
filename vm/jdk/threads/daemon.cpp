#include "vm/jdk/threads/daemon.h"

#include "port/thread.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/runtime/tool_events.h"
#include "vm/threads/teardown.h"

namespace vm {
namespace {

struct Start {
  Thread* daemon;
  const char* name;
  void (*body)(Thread&);
  bool hasAttached;
  port::Parker done;
};

void run(void* argument) {
  auto& start = *static_cast<Start*>(argument);
  Thread& thread = *start.daemon;
  auto* body = start.body;
  adoptThread(thread);
  port::setCurrentThreadName(start.name);
  bool hasAttached = start.hasAttached = !attachUnseenByAgents(thread, systemThreadGroup(), start.name, true).failed();
  start.done.unpark();  // `start` is on the starting thread's stack, so it must not be used after this
  if (hasAttached) {
    // Agents hear of the daemon only now, because a callback may wait for the starting thread.
    tool_events::fire(tool_events::PlatformThreadStarting{thread});
    body(thread);
  }
  thread.takeException();
  deleteThread(thread);
}

}  // namespace

bool startDaemon(Thread& thread, const char* name, void (*body)(Thread&)) {
  size_t stackBytes = Settings().stackBytes;
  Start start{newThread(stackBytes), name, body};
  if (start.daemon == nullptr) return false;
  if (!port::startThread(run, &start, nativeStackBytesFor(stackBytes))) {
    deleteThread(*start.daemon);
    return false;
  }
  SafeRegion waiting(thread);
  start.done.park();
  return start.hasAttached;
}

}  // namespace vm
