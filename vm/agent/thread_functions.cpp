// The functions with which an agent lists threads, walks their stacks, and binds its own threads to the VM.
#include <map>
#include <string>

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "hooks/thread_events.h"
#include "port/memory.h"
#include "vm/agent/functions.h"
#include "vm/model/thread_list.h"
#include "vm/stack/frame_cursor.h"
#include "vm/threads/teardown.h"

namespace vm::agent {
namespace {

constexpr size_t kBoundStackBytes = size_t{64} << 10;  // small, because a bound thread runs no Java code

// The threads that agents can see. Their names are copied, because a listener may run in the middle of a collection,
// when the heap cannot be read.
struct ThreadList {
  port::Mutex lock{port::LockRank::AgentThreads};
  std::map<const Thread*, VitrineThreadInfo> threads VM_GUARDED_BY(lock);
  std::atomic<bool> hasVmStarted = false;

  // Returns the copy of the name, which is valid for as long as the thread is listed.
  const char* add(const Thread& thread, std::string_view name) {
    port::MemoryScope memory(port::MemoryCategory::Tools);
    port::LockGuard guard(lock);
    VitrineThreadInfo& info = threads[&thread] = {.osId = thread.identity.osId};
    name.copy(info.name, sizeof(info.name) - 1);
    return info.name;
  }

  void remove(const Thread& thread) {
    port::LockGuard guard(lock);
    threads.erase(&thread);
  }

  std::optional<VitrineThreadInfo> find(const VitrineThread* key) {
    port::LockGuard guard(lock);
    auto found = threads.find(reinterpret_cast<const Thread*>(key));
    return found == threads.end() ? std::nullopt : std::optional(found->second);
  }
};

constinit ThreadList* known = nullptr;
constinit thread_local int bindDepth = 0;
constinit thread_local bool wasBoundByAgent = false;

VitrineThread* keyOf(const Thread* thread) { return reinterpret_cast<VitrineThread*>(const_cast<Thread*>(thread)); }

VitrineStatus bindThread(const VitrineVm* /*vm*/, const char* name, VitrineThread** key) {
  if (name == nullptr || key == nullptr) return VITRINE_ILLEGAL_ARGUMENT;
  if (!known->hasVmStarted) return VITRINE_RETRY;
  if (Thread::currentOrNull() == nullptr) {
    Thread* thread = newThread(kBoundStackBytes);
    if (thread == nullptr) return VITRINE_OUT_OF_MEMORY;
    thread->identity.isDaemon = true;
    adoptThread(*thread);
    thread->identity.internalName = known->add(*thread, name);
    thread->becomeSafe();
    wasBoundByAgent = true;
  }
  ++bindDepth;
  *key = keyOf(Thread::currentOrNull());
  return VITRINE_OK;
}

VitrineStatus unbindThread(const VitrineVm* /*vm*/) {
  if (bindDepth == 0) return VITRINE_THREAD_NOT_BOUND;
  if (--bindDepth > 0 || !std::exchange(wasBoundByAgent, false)) return VITRINE_OK;
  Thread& thread = Thread::current();
  thread.becomeRunning();
  thread.identity.internalName = "an agent's thread";  // the old name is freed with the list's entry
  known->remove(thread);
  deleteThread(thread);
  return VITRINE_OK;
}

VitrineStatus listThreads(const VitrineVm* /*vm*/, VitrineThread** threads, size_t capacity, size_t* count) {
  Output output(threads, capacity, count);
  if (!output.isValid()) return VITRINE_ILLEGAL_ARGUMENT;
  port::LockGuard guard(known->lock);
  for (const auto& [thread, info] : known->threads) output.add(keyOf(thread));
  return VITRINE_OK;
}

VitrineStatus describeThread(const VitrineVm* /*vm*/, const VitrineThread* thread, VitrineThreadInfo* info) {
  if (info == nullptr) return VITRINE_ILLEGAL_ARGUMENT;
  std::optional<VitrineThreadInfo> found = known->find(thread != nullptr ? thread : keyOf(Thread::currentOrNull()));
  if (found) *info = *found;
  return found ? VITRINE_OK : VITRINE_NOT_AVAILABLE;
}

VitrineStatus collectFrames(Thread& thread, Output<VitrineFrame>& output) {
  for (FrameCursor frame(thread); frame && !output.isFull(); frame.next()) {
    const Method& method = frame.method();
    output.add({reinterpret_cast<const VitrineMethod*>(&method.identity()), frame.bci(), method.lineNumber(frame.bci()),
                frame.isCompiled()});
  }
  return VITRINE_OK;
}

VitrineStatus walkStack(const VitrineVm* /*vm*/, VitrineThread* key, VitrineFrame* frames, size_t capacity,
                        size_t* count) {
  Output output(frames, capacity, count);
  if (!output.isValid()) return VITRINE_ILLEGAL_ARGUMENT;
  Thread* self = Thread::currentOrNull();
  if (self == nullptr) return VITRINE_THREAD_NOT_BOUND;
  RunningRegion running(*self);
  if (key == nullptr || key == keyOf(self)) return collectFrames(*self, output);
  // Walking another thread means stopping the world, which is not safe at every place where an event fires.
  if (isInListener()) return VITRINE_NOT_AVAILABLE;
  StoppedWorld stopped(*self);
  return known->find(key) ? collectFrames(*reinterpret_cast<Thread*>(key), output) : VITRINE_NOT_AVAILABLE;
}

}  // namespace

void startThreadList() {
  using hooks::Hooks;
  using hooks::kFirstAgent;
  known = new ThreadList;
  Hooks::on<hooks::VmStarted>([](const auto&) { known->hasVmStarted = true; }, kFirstAgent).keepForever();
  Hooks::on<hooks::ThreadStarted>([](const auto& event) { known->add(*event.thread, event.name); }, kFirstAgent)
      .keepForever();
  Hooks::on<hooks::ThreadEnding>([](const auto& event) { known->remove(*event.thread); }, kFirstAgent).keepForever();
}

void addThreadFunctions(VitrineVm& table) {
  table.bindThread = bindThread;
  table.unbindThread = unbindThread;
  table.listThreads = listThreads;
  table.describeThread = describeThread;
  table.walkStack = walkStack;
}

}  // namespace vm::agent
