// ThreadMXBean.
#include <algorithm>

#include "hooks/hooks.h"
#include "hooks/vm_events.h"
#include "port/thread.h"
#include "vm/classes/loading.h"
#include "vm/jdk/builders.h"
#include "vm/jdk/java_threads.h"
#include "vm/jdk/platform_natives.h"
#include "vm/jdk/thread_dump.h"
#include "vm/runtime/threads.h"

namespace vm {
namespace {

constexpr auto kInfo = "java/lang/management/ThreadInfo";
constinit KnownClass infoClass{kInfo};
constinit KnownClass threadClass{"java/lang/Thread"};
constinit KnownMethod newInfo{
    kInfo, "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
    "[Ljava/lang/Object;[I[Ljava/lang/Object;)V"};

bool measuresCpuTime = true;
bool measuresAllocation = true;
std::atomic<int64_t> allocatedByEndedThreads;

Result<Ref<Object>> infoOf(Thread& thread, const ThreadSnapshot& snapshot) {
  constexpr int32_t kSuspended = 0x10'0000;
  constexpr int32_t kInNative = 0x40'0000;
  constexpr int64_t kNotMeasured = -1;
  std::vector<Handle<Object>> monitors;
  std::vector<int32_t> depths;
  for (const ThreadSnapshot::HeldMonitor& monitor : snapshot.monitors) {
    monitors.push_back(monitor.object);
    depths.push_back(monitor.depth);
  }
  Handle<Array> trace = thread.hold(TRY(newStackTrace(thread, snapshot.frames)));
  Handle<Array> monitorArray = thread.hold(TRY(buildObjectArray(thread, *coreClasses.object, monitors)));
  Handle<Array> depthArray = thread.hold(TRY(buildPrimitiveArray(thread, Type::Int, depths)));
  Handle<Array> synchronizers = thread.hold(TRY(buildObjectArray(thread, *coreClasses.object, snapshot.synchronizers)));
  int32_t state = static_cast<int32_t>(snapshot.status) | (snapshot.isSuspended ? kSuspended : 0) |
                  (snapshot.isInNative ? kInNative : 0);
  return newInfo.construct(thread, snapshot.javaThread, state, snapshot.awaited, snapshot.owner,
                           static_cast<int64_t>(snapshot.blockedCount), kNotMeasured,
                           static_cast<int64_t>(snapshot.waitedCount), kNotMeasured, trace, monitorArray, depthArray,
                           synchronizers);
}

// Without ids, of every thread. A thread that is not alive gives null.
Result<Ref<Array>> dumpThreads(Thread& thread, Handle<Array> ids, bool monitors, bool synchronizers, int32_t maxDepth) {
  Class* component = TRY(infoClass.load(thread));
  std::vector<ThreadSnapshot> all =
      snapshotThreads(thread, {maxDepth < 0 ? SIZE_MAX : maxDepth, monitors, synchronizers});
  return buildArray(thread, *component, ids ? ids->length : all.size(), [&](size_t i) -> Result<Ref<Object>> {
    auto found = ids ? std::ranges::find(all, ids->elements<int64_t>()[i], &ThreadSnapshot::id) : all.begin() + i;
    return found == all.end() ? nullptr : TRY(infoOf(thread, *found));
  });
}

Result<> getThreadInfo(Thread& thread, Handle<Array> ids, int32_t maxDepth, Handle<Array> result) {
  Ref<Array> infos = TRY(dumpThreads(thread, ids, false, false, maxDepth));
  for (int32_t i = 0; i < infos->length; ++i) result->store(i, infos->load(i));
  return {};
}

template <bool MonitorsOnly>
Result<Ref<Array>> findDeadlockedThreads(Thread& thread) {
  std::vector<ThreadSnapshot> all = snapshotThreads(thread, {});
  std::vector<Handle<Object>> deadlocked;
  for (const std::vector<const ThreadSnapshot*>& cycle : findDeadlocks(all, MonitorsOnly)) {
    for (const ThreadSnapshot* member : cycle) deadlocked.push_back(member->javaThread);
  }
  if (deadlocked.empty()) return nullptr;
  return buildObjectArray(thread, *TRY(threadClass.load(thread)), deadlocked);
}

int64_t cpuTime(const Thread& thread) { return port::threadCpuNanos(thread.osId); }
int64_t userTime(const Thread& thread) { return port::threadUserCpuNanos(thread.osId); }
int64_t allocatedBytes(const Thread& thread) { return thread.allocatedBytes - (thread.end - thread.top); }

bool isAlive(const Thread& thread) {
  return thread.javaThread != nullptr && thread_fields::vmThread.get(Ref<Object>(thread.javaThread)) == &thread;
}

// Id 0 is the current thread. -1 for one that is not alive.
template <auto Measure>
int64_t measureOne(Thread& thread, int64_t id) {
  if (id == 0) return Measure(thread);
  int64_t value = -1;
  forEachThread([&](Thread& other) {
    if (isAlive(other) && thread_fields::id.get(Ref<Object>(other.javaThread)) == id) value = Measure(other);
  });
  return value;
}

template <auto Measure>
void measureEach(Thread& thread, Handle<Array> ids, Handle<Array> values) {
  for (int32_t i = 0; i < ids->length; ++i)
    values->elements<int64_t>()[i] = measureOne<Measure>(thread, ids->elements<int64_t>()[i]);
}

int64_t totalAllocatedBytes(Thread& /*thread*/) {
  int64_t total = allocatedByEndedThreads;
  forEachThread([&](Thread& other) { total += isAlive(other) ? allocatedBytes(other) : 0; });
  return total;
}

template <bool& Setting>
bool isOn(Object* /*self*/) {
  return Setting;
}

template <bool& Setting>
void turn(bool on) {
  Setting = on;
}

template <auto Member>
auto count(Object* /*self*/) {
  return threadCounts().*Member;
}

void resetPeak() { threadCounts().peak = threadCounts().live; }

}  // namespace

void bindThreadManagementNatives(NativeTable& natives) {
  static const hooks::Subscription kEndings = hooks::Hooks::on<hooks::ThreadEnding>(
      [](const hooks::ThreadEnding& event) { allocatedByEndedThreads += allocatedBytes(*event.thread); });

  constexpr auto kThreads = "sun/management/ThreadImpl";
  natives.bind<dumpThreads>(kThreads, "dumpThreads0");
  natives.bind<getThreadInfo>(kThreads, "getThreadInfo1");
  natives.bind<findDeadlockedThreads<true>>(kThreads, "findMonitorDeadlockedThreads0");
  natives.bind<findDeadlockedThreads<false>>(kThreads, "findDeadlockedThreads0");
  natives.bind<measureOne<cpuTime>>(kThreads, "getThreadTotalCpuTime0");
  natives.bind<measureEach<cpuTime>>(kThreads, "getThreadTotalCpuTime1");
  natives.bind<measureOne<userTime>>(kThreads, "getThreadUserCpuTime0");
  natives.bind<measureEach<userTime>>(kThreads, "getThreadUserCpuTime1");
  natives.bind<measureOne<allocatedBytes>>(kThreads, "getThreadAllocatedMemory0");
  natives.bind<measureEach<allocatedBytes>>(kThreads, "getThreadAllocatedMemory1");
  natives.bind<totalAllocatedBytes>(kThreads, "getTotalThreadAllocatedMemory");
  natives.bindLeaf<turn<measuresCpuTime>>(kThreads, "setThreadCpuTimeEnabled0");
  natives.bindLeaf<turn<measuresAllocation>>(kThreads, "setThreadAllocatedMemoryEnabled0");
  natives.bindLeaf<resetPeak>(kThreads, "resetPeakThreadCount0");

  constexpr auto kManagement = "sun/management/VMManagementImpl";
  natives.bindLeaf<isOn<measuresCpuTime>>(kManagement, "isThreadCpuTimeEnabled");
  natives.bindLeaf<isOn<measuresAllocation>>(kManagement, "isThreadAllocatedMemoryEnabled");
  natives.bindLeaf<count<&ThreadCounts::started>>(kManagement, "getTotalThreadCount");
  natives.bindLeaf<count<&ThreadCounts::live>>(kManagement, "getLiveThreadCount");
  natives.bindLeaf<count<&ThreadCounts::peak>>(kManagement, "getPeakThreadCount");
  natives.bindLeaf<count<&ThreadCounts::daemons>>(kManagement, "getDaemonThreadCount");
}

}  // namespace vm
