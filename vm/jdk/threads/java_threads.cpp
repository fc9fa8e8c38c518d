#include "vm/jdk/threads/java_threads.h"

#include <algorithm>
#include <memory>

#include "gc/heap.h"
#include "hooks/exception_events.h"
#include "hooks/hooks.h"
#include "port/file.h"
#include "port/thread.h"
#include "vm/jdk/threads/natives.h"
#include "vm/known/known.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/model/unframed_locks.h"
#include "vm/model/vm.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/tool_events.h"
#include "vm/support/persistent.h"
#include "vm/threads/monitors.h"
#include "vm/threads/teardown.h"
#include "vm/threads/thread_object.h"

namespace vm {
namespace {

constexpr const char* kThread = "java/lang/Thread";
constexpr int32_t kNormalPriority = 5;
constexpr int32_t kHighestPriority = 10;
constexpr int64_t kLargestStack = int64_t{1} << 30;

VM_PERSISTENT Root* systemGroup = nullptr;
VM_PERSISTENT Root* mainGroup = nullptr;
VM_PERSISTENT int64_t nextThreadId = 0;
constexpr size_t kMostSavedThreads = 8;
// The thread objects that a snapshot keeps: first the main thread, then the threads that the JDK started as it booted.
VM_PERSISTENT Root* savedThreads[kMostSavedThreads] = {};
VM_PERSISTENT size_t savedThreadCount = 0;
constinit int64_t nextIdAfterSavedThreads = 0;
enum class Starts : uint8_t { Real, Deferred, Discarded };
constinit Starts starts = Starts::Real;
constinit port::Mutex countsLock{port::LockRank::ThreadCounts};
constinit port::Condition threadEnded;
constinit ThreadCounts counts VM_GUARDED_BY(countsLock){};
constinit int32_t usersEndingVm VM_GUARDED_BY(countsLock) = 0;  // they must not wait for each other

void countUnderLock(const Thread& thread, int change) VM_REQUIRES(countsLock) {
  if (thread.tools.isAgentThread) return;  // a daemon that the program cannot list
  counts.live += change;
  counts.daemons += thread.identity.isDaemon ? change : 0;
  counts.started += std::max(change, 0);
  counts.peak = std::max(counts.peak, counts.live);
  if (change < 0) threadEnded.notifyAll();
}

void countThread(const Thread& thread, int change) {
  port::LockGuard guard(countsLock);
  countUnderLock(thread, change);
}

// Other threads can find this thread from here on, so its java.lang.Thread must be fully constructed.
void becomeAlive(Thread& thread) {
  setStatus(thread, JavaStatus::Runnable);
  known::Thread::vmThread.set(objectOf(thread), &thread);
  countThread(thread, 1);
}

Result<> constructOwnObject(Thread& thread, Handle<Object> group, std::string_view name) {
  Handle<Object> javaName = thread.hold(TRY(newString(thread, name)));
  Handle<Object> object = thread.hold(TRY(known::Thread::klass.allocate(thread)));
  // Thread's constructor copies the priority from the current thread, which is the object being constructed.
  platform_thread::kPriority.set(object, kNormalPriority);
  thread.setJavaThread(object);
  return known::Thread::constructor.call(thread, object, group, javaName);
}

// A group that has no list of its threads finds them by asking the VM for all threads.
Result<> joinGroup(Thread& thread, Handle<Object> group) {
  if (!known::ThreadGroup::add.exists()) return {};
  return known::ThreadGroup::add.call(thread, group, Handle<Object>(&thread.javaThread));
}

// These constructors make no security check, which would need a current thread.
Result<Ref<Object>> newGroup(Thread& thread, Handle<Object> parent, Handle<Object> name) {
  if (known::ThreadGroup::childConstructor.exists())
    return known::ThreadGroup::childConstructor.construct(thread, nullptr, parent, name);
  return known::ThreadGroup::fullConstructor.construct(thread, parent, name, int32_t{kHighestPriority}, false);
}

// The JDK adds to the counter at this address to give each thread its id.
int64_t nextThreadIdAddress() { return reinterpret_cast<int64_t>(&nextThreadId); }

void fireThreadStarted(Thread& thread) {
  if (hooks::Hooks::isHooked<hooks::ThreadStarted>())
    hooks::Hooks::fire(hooks::ThreadStarted{&thread, threadName(thread).c_str()});
}

void beginAttached(Thread& thread, bool isDaemon) {
  thread.identity.isDaemon = isDaemon;
  platform_thread::kDaemon.set(objectOf(thread), isDaemon);
  becomeAlive(thread);
  fireThreadStarted(thread);
}

struct Start {
  Thread& thread;
  std::function<void(Thread&)> agentBody;  // runs in place of Thread.run, unless it is empty
};

void runJavaThread(void* argument) {
  const std::unique_ptr<Start> start(static_cast<Start*>(argument));
  Thread& thread = start->thread;
  adoptThread(thread);
  port::setCurrentThreadName(threadName(thread));
  fireThreadStarted(thread);
  tool_events::fire(tool_events::PlatformThreadStarting{thread});
  // A thread is stillborn if Thread.stop was called before it started.
  if (start->agentBody)
    start->agentBody(thread);
  else if (!known::Thread::stillborn.exists() || !known::Thread::stillborn.get(objectOf(thread)))
    static_cast<void>(known::Thread::run.callVirtual(thread, Handle<Object>(&thread.javaThread)));
  endJavaThread(thread);
  deleteThread(thread);
}

void saveThread(Ref<Object> object) {
  VM_CHECK(savedThreadCount < std::size(savedThreads));
  savedThreads[savedThreadCount++] = &bootLoader().addRoot(object);
}

Result<> start(Thread& thread, Handle<Object> self) {
  if (starts == Starts::Deferred) saveThread(self);
  return starts == Starts::Real ? startJavaThread(thread, self, nullptr) : Result<>();
}

// A scavenge walks the stack of each thread that has run since the last, and new threads allocate too little to cause
// one. So a growing pool of threads is scavenged in batches, each of which can then become dormant.
void scavengeIfPoolHasGrown(Thread& thread, uint16_t newLockId) {
  constexpr uint32_t kBatch = 256;
  static constinit std::atomic<uint32_t> nextLockId = 2 * kBatch;
  uint32_t next = nextLockId;
  if (newLockId < next || !nextLockId.compare_exchange_strong(next, newLockId + kBatch)) return;
  if (theVm.heap->statistics().nursery.max != 0) theVm.heap->collect(thread, gc::CollectionReason::Nursery);
}

}  // namespace

Result<> startJavaThread(Thread& thread, Handle<Object> self, std::function<void(Thread&)> agentBody) {
  int64_t wanted = std::min(platform_thread::kStackSize.get(self), kLargestStack);
  size_t stackBytes = wanted > 0 ? wanted : theVm.settings.stackBytes;
  if (Thread* child = newThread(stackBytes)) {
    child->identity.isDaemon = platform_thread::kDaemon.get(self);
    child->tools.isAgentThread = agentBody != nullptr;
    child->setJavaThread(self);
    becomeAlive(*child);
    hooks::Hooks::fire(hooks::ThreadStarting{&thread, child});
    auto* start = new Start{*child, std::move(agentBody)};
    const uint16_t lockId = child->lockId;
    if (port::startThread(runJavaThread, start, nativeStackBytesFor(stackBytes))) {
      scavengeIfPoolHasGrown(thread, lockId);
      return {};
    }
    delete start;
    countThread(*child, -1);
    setStatus(*child, JavaStatus::New);
    known::Thread::vmThread.set(self, nullptr);
    deleteThread(*child);
  }
  return raiseOutOfMemory(thread, kNoThreadMessage);
}

Result<> attachUnseenByAgents(Thread& thread, Handle<Object> group, std::string_view name, bool isDaemon) {
  HandleScope scope(thread);
  if (!group) group = scope.hold(mainGroup->load());
  const bool isListed = !thread.tools.isAgentThread;
  if (constructOwnObject(thread, group, name).failed() || (isListed && joinGroup(thread, group).failed())) {
    thread.setJavaThread(nullptr);
    return Thrown{};
  }
  beginAttached(thread, isDaemon);
  return {};
}

Result<> attachJavaThread(Thread& thread, Handle<Object> group, std::string_view name, bool isDaemon) {
  TRY(attachUnseenByAgents(thread, group, name, isDaemon));
  tool_events::fire(tool_events::PlatformThreadStarting{thread});
  return {};
}

void endJavaThread(Thread& thread) {
  HandleScope scope(thread);
  Handle<Object> self = scope.hold(objectOf(thread));
  Handle<Object> uncaught = scope.hold(thread.takeException());
  if (uncaught) hooks::Hooks::fire(hooks::ExceptionUncaught{uncaught->type().name->chars()});
  if (uncaught && known::Thread::dispatchUncaughtException.call(thread, self, uncaught).failed()) {
    port::writeError(fmt::format("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                                 thread.takeException()->type().externalName(), threadName(thread)));
  }
  // A late Thread.stop may make Thread.exit throw, which would leave the thread in its group. So try again.
  constexpr int kMostExitTries = 2;
  for (int tries = 0; tries < kMostExitTries && known::Thread::exit.call(thread, self).failed(); ++tries)
    thread.takeException();
  tool_events::fire(tool_events::PlatformThreadEnding{thread});
  hooks::Hooks::fire(hooks::ThreadEnding{&thread});
  // Release the monitors that JNI entered before any thread returns from Thread.join.
  releaseUnframedLocks(thread, UnframedLocks::kByJni);
  // Thread.join waits on the monitor of the thread's object.
  MonitorGuard guard(thread, self);
  {
    // The count and the status change under one lock. A thread that sees this thread dead must not find it counted, and
    // shutdown, which waits for the count to fall, must then see it dead.
    port::LockGuard counting(countsLock);
    countUnderLock(thread, -1);
    setStatus(thread, JavaStatus::Terminated);
    known::Thread::vmThread.set(self, nullptr);
  }
  static_cast<void>(notifyMonitor(thread, self, true));
}

void awaitUserThreads(Thread& thread) {
  bool isCounted = isAlive(thread) && !thread.identity.isDaemon;
  SafeRegion safe(thread);
  port::LockGuard guard(countsLock);
  if (isCounted) ++usersEndingVm;
  threadEnded.notifyAll();
  while (counts.live - counts.daemons > usersEndingVm) threadEnded.wait(countsLock);
}

// The main thread is not added to its group here, because System.initPhase1 does that where it is needed.
Result<> createMainThread(Thread& thread) {
  HandleScope scope(thread);
  systemGroup = &bootLoader().addRoot(TRY(known::ThreadGroup::systemConstructor.construct(thread)));
  Handle<Object> name = scope.hold(TRY(newString(thread, "main")));
  mainGroup = &bootLoader().addRoot(TRY(newGroup(thread, systemThreadGroup(), name)));
  TRY(constructOwnObject(thread, scope.hold(mainGroup->load()), "main"));
  nextThreadId = known::Thread::tid.get(objectOf(thread)) + 1;  // the JDK gives the main thread a fixed id
  beginAttached(thread, false);
  saveThread(objectOf(thread));
  return {};
}

Handle<Object> systemThreadGroup() { return Thread::current().hold(systemGroup->load()); }

void deferThreadStarts() { starts = Starts::Deferred; }

void resumeMainThread(Thread& thread) {
  thread.setJavaThread(savedThreads[0]->load());
  beginAttached(thread, false);
  starts = Starts::Discarded;
  nextIdAfterSavedThreads = nextThreadId;
}

Result<> startDeferredThreads(Thread& thread) {
  starts = Starts::Real;
  nextThreadId = nextIdAfterSavedThreads;  // takes back the ids of the discarded threads
  for (size_t i = 1; i < savedThreadCount; ++i) TRY(start(thread, thread.hold(savedThreads[i]->load())));
  return {};
}

ThreadCounts threadCounts() {
  port::LockGuard guard(countsLock);
  return counts;
}

void resetPeakThreadCount() {
  port::LockGuard guard(countsLock);
  counts.peak = counts.live;
}

void bindThreadLifeNatives(NativeTable& natives) {
  natives.bind<start>(kThread, "start0");
  natives.bindLeaf<nextThreadIdAddress>(kThread, "getNextThreadIdOffset", kSince21);
}

}  // namespace vm
