#include "vm/collector/collector_thread.h"

#include "vm/threads/internal_thread.h"

namespace vm {
namespace {

constinit thread_local bool isOfCollector = false;

}  // namespace

bool isCollectorThread() { return isOfCollector; }

bool startCollectorThread(const char* name, gc::Client::ThreadBody* body, void* argument) {
  // The thread runs no Java code, but the listeners of a pause run on its native stack.
  constexpr size_t kNativeStackBytes = size_t{1} << 20;
  return startInternalThread({.name = name, .nativeStackBytes = kNativeStackBytes}, [=](Thread& thread) {
    isOfCollector = true;
    body(thread, argument);
  });
}

}  // namespace vm
