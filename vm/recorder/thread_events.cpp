// The events of threads: their start and end, and each way in which they block.
#include "hooks/thread_events.h"

#include <unordered_map>

#include "hooks/listen_if.h"
#include "hooks/monitor_events.h"
#include "port/sync.h"
#include "port/time.h"
#include "vm/continuations/continuations.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/event_types.h"
#include "vm/recorder/stack_traces.h"
#include "vm/threads/thread_object.h"

namespace vm::recorder {
namespace {

using hooks::listenIf;

void listen();

VM_RECORDER_EVENT EventType threadStart{"jdk.ThreadStart", {.listen = listen}};
VM_RECORDER_EVENT EventType threadEnd{"jdk.ThreadEnd", {.listen = listen}};
VM_RECORDER_EVENT EventType threadPark{"jdk.ThreadPark", {.listen = listen}};
VM_RECORDER_EVENT EventType monitorEnter{"jdk.JavaMonitorEnter", {.listen = listen}};
VM_RECORDER_EVENT EventType monitorWait{"jdk.JavaMonitorWait", {.listen = listen}};
// In some releases, the JDK's own code writes these two.
VM_RECORDER_EVENT EventType threadSleep{"jdk.ThreadSleep", {.listen = listen}};
VM_RECORDER_EVENT EventType pinned{"jdk.VirtualThreadPinned", {.listen = listen}};

// What the start of blocking tells its end. Only a thread that keeps its carrier fires those events.
constinit thread_local int64_t previousOwnerId = 0;
constinit thread_local int64_t waitTimeoutMillis = 0;

void recordIfPinned(const Thread& thread, const char* operation, int64_t nanos) {
  if (!pinned.wants(nanos) || thread.currentThread == thread.javaThread || !thread.carriesVirtualThread()) return;
  const Pinned reason = whyPinned(thread);
  pinned.write({{"blockingOperation", operation},
                {"pinnedReason", reason == Pinned::CriticalSection ? "In critical section"
                                 : reason == Pinned::Upcall        ? "Native or VM frame on stack"
                                                                   : "Its frames could not be moved to the heap"},
                {"carrierThread", describeThread(objectOf(thread))}},
               nanos);
}

// An event of a thread's start has the stack trace of the parent. But the new thread writes it, because only that
// thread knows its id in the operating system.
struct Origin {
  ConstantRef parent;
  ConstantRef stackTrace;
};

constinit port::Mutex originsLock{port::LockRank::RecorderData};
std::unordered_map<const Thread*, Origin>& origins() VM_REQUIRES(originsLock) {
  static auto& table = *new std::unordered_map<const Thread*, Origin>;
  return table;
}

void onStarting(hooks::ThreadStarting& event) {
  const Thread& parent = *event.thread;
  Origin origin{describeCurrentThread(parent), threadStart.hasStackTrace ? describeOwnStack(parent) : nullptr};
  const port::LockGuard guard(originsLock);
  origins()[event.started] = std::move(origin);
}

Origin takeOriginOf(const Thread& thread) {
  const port::LockGuard guard(originsLock);
  auto entry = origins().extract(&thread);
  return entry.empty() ? Origin() : std::move(entry.mapped());
}

void onStarted(hooks::ThreadStarted& event) {
  const Origin origin = takeOriginOf(*event.thread);
  threadStart.write({{"stackTrace", origin.stackTrace},
                     {"thread", describeCurrentThread(*event.thread)},
                     {"parentThread", origin.parent}});
}

void onEnding(hooks::ThreadEnding& event) {
  // The description is also for the events of other threads, which may yet name this one as an owner or a notifier.
  const ConstantRef thread = describeCurrentThread(*event.thread);
  if (threadEnd.isOn()) threadEnd.write({{"thread", thread}});
}

void onSleep(hooks::SleepEnded& event) {
  if (threadSleep.wants(event.nanos))
    threadSleep.write({{"time", event.requestedNanos / port::kNanosPerMilli}}, event.nanos);
}

void onPark(hooks::ParkEnded& event) {
  recordIfPinned(*event.thread, "LockSupport.park", event.nanos);
  if (!threadPark.wants(event.nanos)) return;
  const Ref<Object> blocker = known::Thread::parkBlocker.get(Ref<Object>(event.thread->currentThread));
  threadPark.write({{"parkedClass", blocker ? describe(blocker->type()) : nullptr},
                    {"timeout", event.timeoutNanos != 0 ? event.timeoutNanos : kAbsent},
                    {"address", reinterpret_cast<uintptr_t>(blocker.get())},
                    {"until", event.deadlineMillis != 0 ? event.deadlineMillis : kAbsent}},
                   event.nanos);
}

void onContended(hooks::MonitorContended& event) {
  Object* owner = event.owner == nullptr ? nullptr : acquire(event.owner->currentThread);
  previousOwnerId = owner == nullptr ? 0 : known::Thread::tid.get(Ref<Object>(owner));
}

void onAcquired(hooks::MonitorAcquired& event) {
  recordIfPinned(*event.thread, "Contended monitor enter", event.nanos);
  if (!monitorEnter.wants(event.nanos)) return;
  monitorEnter.write({{"monitorClass", describe(*event.type)},
                      {"address", event.address},
                      {"previousOwner", describeThreadWithId(previousOwnerId)}},
                     event.nanos);
}

void onWaitStarted(hooks::MonitorWaitStarted& event) { waitTimeoutMillis = event.timeoutMillis; }

void onWaitEnded(hooks::MonitorWaitEnded& event) {
  const Thread& thread = *event.thread;
  recordIfPinned(thread, "Object.wait", event.nanos);
  // The recorder's own periodic thread waits all the time.
  if (!monitorWait.wants(event.nanos) || event.type->name->text().starts_with("jdk/jfr/internal/")) return;
  const bool wasInterrupted = thread.javaThread != nullptr && known::Thread::interrupted.get(objectOf(thread));
  monitorWait.write({{"monitorClass", describe(*event.type)},
                     {"notifier", describeThreadWithId(event.wasNotified ? thread.locking.notifierId : 0)},
                     {"timeout", waitTimeoutMillis},
                     {"address", event.address},
                     {"timedOut", !event.wasNotified && !wasInterrupted}},
                    event.nanos);
}

void listen() {
  listenIf<hooks::ThreadStarting, onStarting>(threadStart.isOn());
  listenIf<hooks::ThreadStarted, onStarted>(threadStart.isOn());
  listenIf<hooks::ThreadEnding, onEnding>(threadEnd.isOn() || monitorEnter.isOn() || monitorWait.isOn());
  listenIf<hooks::SleepEnded, onSleep>(threadSleep.isOn());
  listenIf<hooks::ParkEnded, onPark>(threadPark.isOn() || pinned.isOn());
  listenIf<hooks::MonitorContended, onContended>(monitorEnter.isOn());
  listenIf<hooks::MonitorAcquired, onAcquired>(monitorEnter.isOn() || pinned.isOn());
  listenIf<hooks::MonitorWaitStarted, onWaitStarted>(monitorWait.isOn());
  listenIf<hooks::MonitorWaitEnded, onWaitEnded>(monitorWait.isOn() || pinned.isOn());
}

}  // namespace
}  // namespace vm::recorder
