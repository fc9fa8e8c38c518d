#include "vm/collector/collector_thread.h"

#include <memory>

#include "port/thread.h"
#include "vm/model/thread_list.h"
#include "vm/threads/teardown.h"

namespace vm {
namespace {

constinit thread_local bool isOfCollector = false;

struct Start {
  Thread& thread;
  gc::Client::ThreadBody* body;
  void* argument;
};

void runCollectorThread(void* boxed) {
  const std::unique_ptr<Start> start(static_cast<Start*>(boxed));
  port::setCurrentThreadName(start->thread.identity.internalName);
  isOfCollector = true;
  adoptThread(start->thread);
  start->body(start->thread, start->argument);
  deleteThread(start->thread);
}

}  // namespace

bool isCollectorThread() { return isOfCollector; }

bool startCollectorThread(const char* name, gc::Client::ThreadBody* body, void* argument) {
  // The thread runs no Java code, but the listeners of a pause run on its native stack.
  constexpr size_t kNativeStackBytes = size_t{1} << 20;
  Thread* thread = newThread(0);
  if (thread == nullptr) return false;
  thread->identity.internalName = name;
  thread->identity.isDaemon = true;
  auto* start = new Start{*thread, body, argument};
  if (port::startThread(runCollectorThread, start, kNativeStackBytes)) return true;
  delete start;
  deleteThread(*thread);
  return false;
}

}  // namespace vm
