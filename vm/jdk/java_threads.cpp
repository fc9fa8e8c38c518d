#include "vm/jdk/java_threads.h"

#include <algorithm>
#include <vector>

#include "hooks/exception_events.h"
#include "hooks/hooks.h"
#include "port/file.h"
#include "port/thread.h"
#include "port/time.h"
#include "vm/classes/loading.h"
#include "vm/jdk/backtrace.h"
#include "vm/jdk/core_natives.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/monitors.h"
#include "vm/runtime/stack_walker.h"
#include "vm/runtime/threads.h"
#include "vm/runtime/vm.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

namespace fields = thread_fields;

constexpr const char* kThread = "java/lang/Thread";
constexpr const char* kGroup = "java/lang/ThreadGroup";
constexpr int32_t kNormalPriority = 5;
constexpr int64_t kLargestStack = int64_t{1} << 30;

constinit KnownClass threadClass{kThread};
constinit KnownClass traceElementClass{"java/lang/StackTraceElement"};
constinit KnownField<int64_t> stackSize{kThread, "stackSize"};
constinit KnownField<bool> stillborn{kThread, "stillborn"};
constinit KnownMethod threadConstructor{kThread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
constinit KnownMethod threadRun{kThread, "run", "()V"};
constinit KnownMethod threadExit{kThread, "exit", "()V"};
constinit KnownMethod dispatchUncaught{kThread, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V"};
constinit KnownMethod newSystemGroup{kGroup, "<init>", "()V"};
constinit KnownMethod newChildGroup{kGroup, "<init>", "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
constinit KnownMethod groupAdd{kGroup, "add", "(Ljava/lang/Thread;)V"};

VM_PERSISTENT Root* systemGroup = nullptr;
VM_PERSISTENT Root* mainGroup = nullptr;
// For a snapshot: the main thread, and those that the JDK started as it booted.
VM_PERSISTENT Root* savedThreads[8] = {};
VM_PERSISTENT size_t savedThreadCount = 0;
constinit bool isDeferringStarts = false;
constinit port::Mutex countsLock{"thread counts"};
constinit port::Condition threadEnded;
constinit ThreadCounts counts{};

Ref<Object> objectOf(const Thread& thread) { return Ref<Object>(thread.javaThread); }

void countUnderLock(const Thread& thread, int change) {
  counts.live += change;
  counts.daemons += thread.isDaemon ? change : 0;
  counts.started += std::max(change, 0);
  counts.peak = std::max(counts.peak, counts.live);
  if (change < 0) threadEnded.notifyAll();
}

void countThread(const Thread& thread, int change) {
  port::LockGuard guard(countsLock);
  countUnderLock(thread, change);
}

void bindToObject(Thread& thread, Ref<Object> object) {
  thread.javaThread = object.get();
  fields::vmThread.set(object, &thread);
}

Result<> constructOwnObject(Thread& thread, Handle<Object> group, std::string_view name) {
  Handle<Object> javaName = thread.hold(TRY(newString(thread, name)));
  Handle<Object> object = thread.hold(TRY(threadClass.allocate(thread)));
  // The constructor takes the priority from the current thread, which is this very object.
  fields::priority.set(object, kNormalPriority);
  bindToObject(thread, object);
  return threadConstructor.call(thread, object, group, javaName);
}

void announceStart(Thread& thread) {
  if (hooks::Hooks::isHooked<hooks::ThreadStarted>())
    hooks::Hooks::fire(hooks::ThreadStarted{&thread, threadName(thread).c_str()});
}

void beginAttached(Thread& thread, bool isDaemon) {
  thread.isDaemon = isDaemon;
  fields::daemon.set(objectOf(thread), isDaemon);
  setStatus(thread, JavaStatus::Runnable);
  countThread(thread, 1);
  announceStart(thread);
}

void runJavaThread(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  adoptThread(thread);
  port::setCurrentThreadName(threadName(thread));
  announceStart(thread);
  if (!stillborn.get(objectOf(thread)))
    static_cast<void>(threadRun.callVirtual(thread, Handle<Object>(&thread.javaThread)));
  endJavaThread(thread);
  deleteThread(thread);
}

void saveThread(Ref<Object> object) {
  VM_CHECK(savedThreadCount < std::size(savedThreads));
  savedThreads[savedThreadCount++] = &bootLoader().addRoot(object);
}

Result<> start(Thread& thread, Handle<Object> self) {
  if (isDeferringStarts) return saveThread(self), Result<>();
  int64_t wanted = std::min(stackSize.get(self), kLargestStack);
  size_t stackBytes = wanted > 0 ? wanted : theVm.settings.stackBytes;
  if (Thread* child = newThread(stackBytes)) {
    child->isDaemon = fields::daemon.get(self);
    bindToObject(*child, self);
    setStatus(*child, JavaStatus::Runnable);
    countThread(*child, 1);
    if (port::startThread(runJavaThread, child, nativeStackBytesFor(stackBytes))) return {};
    countThread(*child, -1);
    setStatus(*child, JavaStatus::New);
    fields::vmThread.set(self, nullptr);
    deleteThread(*child);
  }
  return raiseOutOfMemory(thread,
                          "unable to create native thread: possibly out of memory or process/resource limits reached");
}

Object* currentThread() { return Thread::current().javaThread; }

void yield(Thread& thread) {
  SafeRegion safe(thread);
  port::yieldProcessor();
}

Result<> sleep(Thread& thread, int64_t millis) {
  if (millis < 0) return raiseMessage(thread, errors::kIllegalArgument, "timeout value is negative");
  if (millis == 0) yield(thread);
  ++thread.waitedCount;
  setStatus(thread, JavaStatus::Sleeping);
  blockUntil(thread, deadlineAfterMillis(millis), [] { return false; });
  setStatus(thread, JavaStatus::Runnable);
  TRY(thread.pollInterruptibly());
  if (takeInterrupt(thread)) return raiseMessage(thread, errors::kInterrupted, "sleep interrupted");
  return {};
}

int64_t deadlineAfterNanos(int64_t nanos) {
  int64_t deadline = 0;
  return __builtin_add_overflow(port::monotonicNanos(), nanos, &deadline) ? kNoDeadline : deadline;
}

Result<> park(Thread& thread, Handle<Object> /*unsafe*/, bool isAbsolute, int64_t time) {
  auto takePermit = [&] { return __atomic_exchange_n(&thread.hasPermit, false, __ATOMIC_SEQ_CST); };
  if (takePermit() || time < 0 || (isAbsolute && time == 0)) return {};
  int64_t deadline = isAbsolute  ? deadlineAfterMillis(time - port::wallClockMillis())
                     : time == 0 ? kNoDeadline
                                 : deadlineAfterNanos(time);
  ++thread.waitedCount;
  setStatus(thread, time == 0 ? JavaStatus::Parked : JavaStatus::TimedParked);
  blockUntil(thread, deadline, takePermit);
  setStatus(thread, JavaStatus::Runnable);
  return thread.pollInterruptibly();
}

// An interrupt gives a permit too.
void wake(Object* javaThread) {
  Thread* target = javaThread == nullptr ? nullptr : fields::vmThread.get(Ref<Object>(javaThread));
  if (target == nullptr) return;
  publish(target->hasPermit, true);
  target->parker.unpark();
}

void unpark(Object* /*unsafe*/, Object* javaThread) { wake(javaThread); }

Result<bool> holdsLock(Thread& thread, Handle<Object> object) {
  if (!object) return raiseNullPointer(thread);
  return holdsMonitor(thread, object);
}

Result<> stop(Thread& thread, Handle<Object> self, Handle<Object> exception) {
  stillborn.set(self, true);  // matters only if it has yet to run
  withThreadOf(self, [&](Thread& target) {
    target.stopException = exception.get().get();
    request(target, Thread::kStopRequest);
    target.parker.unpark();
  });
  return thread.pollInterruptibly();
}

void suspend(Thread& thread, Handle<Object> self) {
  {
    StoppedWorld stopped(thread);
    withThreadOf(self, [](Thread& target) { request(target, Thread::kSuspendRequest); });
  }
  thread.pollSafepoint();
}

void resume(Thread& /*thread*/, Handle<Object> self) {
  withThreadOf(self, [](Thread& target) { withdrawRequest(target, Thread::kSuspendRequest); });
}

void setNativeName(Thread& thread, Handle<Object> self, Handle<Object> name) {
  if (self.get() == objectOf(thread)) port::setCurrentThreadName(toModifiedUtf8(name));
}

// Linux gives priorities no effect for ordinary users, and has no interrupt event.
void setPriority(Object* /*self*/, int32_t /*priority*/) {}
void nothingToDo() {}

Result<Ref<Array>> getThreads(Thread& thread) {
  std::vector<Handle<Object>> alive;
  forEachThread([&](Thread& other) {
    if (other.javaThread != nullptr && fields::vmThread.get(objectOf(other)) != nullptr)
      alive.push_back(thread.hold(objectOf(other)));
  });
  Ref<Array> array = TRY(newObjectArray(thread, *threadClass.ifLoaded(), static_cast<int32_t>(alive.size())));
  for (size_t i = 0; i < alive.size(); ++i) array->store(i, alive[i]);
  return array;
}

// Also holds the classes, so that they outlive the positions.
std::vector<CodePosition> positionsOf(Thread& target, Thread& holder) {
  std::vector<CodePosition> positions;
  walkStack(target, [&](const Activation& frame) {
    positions.push_back({frame.method, frame.bci});
    if (!frame.method->holder->loader->isPermanent) static_cast<void>(holder.hold(frame.method->holder->mirror()));
    return Walk::Continue;
  });
  return positions;
}

Result<Ref<Array>> dumpThreads(Thread& thread, Handle<Array> threads) {
  std::vector<std::optional<std::vector<CodePosition>>> stacks(threads->length);
  {
    StoppedWorld stopped(thread);
    for (size_t i = 0; i < stacks.size(); ++i)
      withThreadOf(threads->load(i), [&](Thread& target) { stacks[i] = positionsOf(target, thread); });
  }
  Class& traceType = *TRY(arrayOf(thread, *TRY(traceElementClass.load(thread))));
  Handle<Array> traces = thread.hold(TRY(newObjectArray(thread, traceType, threads->length)));
  for (size_t i = 0; i < stacks.size(); ++i) {
    Ref<Array> trace = stacks[i] ? TRY(newStackTrace(thread, *stacks[i])) : nullptr;
    traces->store(i, trace);
  }
  return traces.get();
}

}  // namespace

int64_t deadlineAfterMillis(int64_t millis) {
  int64_t nanos = 0;
  return __builtin_mul_overflow(millis, port::kNanosPerMilli, &nanos) && millis > 0
             ? kNoDeadline
             : deadlineAfterNanos(millis > 0 ? nanos : 0);
}

void blockUntil(Thread& thread, int64_t deadline, FunctionRef<bool()> isDone) {
  auto isInterrupted = [&] { return thread.javaThread != nullptr && fields::interrupted.get(objectOf(thread)); };
  while (!isDone() && !isInterrupted() && (acquire(thread.poll) & Thread::kStopRequest) == 0) {
    int64_t timeout = deadline == kNoDeadline ? port::kForever : deadline - port::monotonicNanos();
    if (deadline != kNoDeadline && timeout <= 0) return;
    SafeRegion safe(thread);
    thread.parker.parkFor(timeout);
  }
}

bool takeInterrupt(Thread& thread) {
  if (thread.javaThread == nullptr || !fields::interrupted.get(objectOf(thread))) return false;
  fields::interrupted.set(objectOf(thread), false);
  return true;
}

Result<> attachJavaThread(Thread& thread, Handle<Object> group, std::string_view name, bool isDaemon) {
  HandleScope scope(thread);
  if (!group) group = scope.hold(mainGroup->load());
  if (constructOwnObject(thread, group, name).failed() ||
      groupAdd.call(thread, group, Handle<Object>(&thread.javaThread)).failed()) {
    if (thread.javaThread != nullptr) fields::vmThread.set(objectOf(thread), nullptr);
    thread.javaThread = nullptr;
    return Thrown{};
  }
  beginAttached(thread, isDaemon);
  return {};
}

void endJavaThread(Thread& thread) {
  HandleScope scope(thread);
  Handle<Object> self = scope.hold(objectOf(thread));
  Handle<Object> uncaught = scope.hold(thread.takeException());
  if (uncaught) hooks::Hooks::fire(hooks::ExceptionUncaught{uncaught->type().name->chars()});
  if (uncaught && dispatchUncaught.call(thread, self, uncaught).failed()) {
    port::writeError(fmt::format("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                                 thread.takeException()->type().externalName(), threadName(thread)));
  }
  if (threadExit.call(thread, self).failed()) thread.takeException();
  hooks::Hooks::fire(hooks::ThreadEnding{&thread});
  MonitorGuard guard(thread, self);
  {
    // Whoever finds this thread dead must not find it counted, and shutdown, which waits for the count, must find it
    // dead.
    port::LockGuard counting(countsLock);
    countUnderLock(thread, -1);
    setStatus(thread, JavaStatus::Terminated);
    fields::vmThread.set(self, nullptr);
  }
  static_cast<void>(notifyMonitor(thread, self, true));
}

void awaitUserThreads(Thread& thread) {
  bool isCounted =
      thread.javaThread != nullptr && !thread.isDaemon && fields::vmThread.get(objectOf(thread)) != nullptr;
  SafeRegion safe(thread);
  port::LockGuard guard(countsLock);
  while (counts.live - counts.daemons > (isCounted ? 1 : 0)) threadEnded.wait(countsLock);
}

// System.initPhase1 adds it to its group.
Result<> createMainThread(Thread& thread) {
  HandleScope scope(thread);
  systemGroup = &bootLoader().addRoot(TRY(newSystemGroup.construct(thread)));
  Handle<Object> name = scope.hold(TRY(newString(thread, "main")));
  mainGroup = &bootLoader().addRoot(TRY(newChildGroup.construct(thread, nullptr, systemThreadGroup(), name)));
  TRY(constructOwnObject(thread, scope.hold(mainGroup->load()), "main"));
  beginAttached(thread, false);
  saveThread(objectOf(thread));
  return {};
}

Handle<Object> systemThreadGroup() { return Thread::current().hold(systemGroup->load()); }

void deferThreadStarts() { isDeferringStarts = true; }

void resumeMainThread(Thread& thread) {
  bindToObject(thread, savedThreads[0]->load());
  beginAttached(thread, false);
}

Result<> startDeferredThreads(Thread& thread) {
  for (size_t i = 1; i < savedThreadCount; ++i) TRY(start(thread, thread.hold(savedThreads[i]->load())));
  return {};
}

std::string threadName(const Thread& thread) {
  Ref<Object> name = thread.javaThread == nullptr ? nullptr : fields::name.get(objectOf(thread));
  if (name) return toModifiedUtf8(name);
  return thread.internalName == nullptr ? "unnamed" : thread.internalName;
}

ThreadCounts& threadCounts() { return counts; }

void bindThreadNatives(NativeTable& natives) {
  natives.bindLeaf<nothingToDo>(kThread, "registerNatives");
  natives.bindLeaf<nothingToDo>(kThread, "clearInterruptEvent");
  natives.bindLeaf<setPriority>(kThread, "setPriority0");
  natives.bindLeaf<currentThread>(kThread, "currentThread");
  natives.bindLeaf<wake>(kThread, "interrupt0");
  natives.bind<start>(kThread, "start0");
  natives.bind<yield>(kThread, "yield");
  natives.bind<sleep>(kThread, "sleep");
  natives.bind<holdsLock>(kThread, "holdsLock");
  natives.bind<stop>(kThread, "stop0");
  natives.bind<suspend>(kThread, "suspend0");
  natives.bind<resume>(kThread, "resume0");
  natives.bind<setNativeName>(kThread, "setNativeName");
  natives.bind<getThreads>(kThread, "getThreads");
  natives.bind<dumpThreads>(kThread, "dumpThreads");
  natives.bind<park>("jdk/internal/misc/Unsafe", "park");
  natives.bindLeaf<unpark>("jdk/internal/misc/Unsafe", "unpark");
}

}  // namespace vm
