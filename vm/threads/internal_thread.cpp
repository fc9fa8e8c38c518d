#include "vm/threads/internal_thread.h"

#include <memory>
#include <utility>

#include "port/thread.h"
#include "vm/model/thread_list.h"
#include "vm/threads/teardown.h"

namespace vm {
namespace {

struct Start {
  Thread& thread;
  std::function<void(Thread&)> body;
};

void run(void* boxed) {
  const std::unique_ptr<Start> start(static_cast<Start*>(boxed));
  port::setCurrentThreadName(start->thread.identity.internalName);
  adoptThread(start->thread);
  start->body(start->thread);
  deleteThread(start->thread);
}

}  // namespace

bool startInternalThread(const InternalThread& settings, std::function<void(Thread&)> body) {
  Thread* thread = newThread(settings.javaStackBytes);
  if (thread == nullptr) return false;
  thread->identity.internalName = settings.name;
  thread->identity.isDaemon = true;
  thread->tools.isAgentThread = settings.isAgentThread;
  auto* start = new Start{*thread, std::move(body)};
  if (port::startThread(run, start, settings.nativeStackBytes)) return true;
  delete start;
  deleteThread(*thread);
  return false;
}

}  // namespace vm
