// The native methods of ThreadMXBean: thread dumps, deadlock detection, and each thread's times and allocation.
#include <algorithm>
#include <memory>
#include <unordered_map>

#include "hooks/hooks.h"
#include "port/thread.h"
#include "port/time.h"
#include "vm/classes/loading.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/management/natives.h"
#include "vm/jdk/stack_traces/stack_trace.h"
#include "vm/jdk/thread_dumps/thread_dump.h"
#include "vm/jdk/threads/java_threads.h"
#include "vm/known/known.h"
#include "vm/model/thread_list.h"
#include "vm/threads/thread_object.h"

namespace vm {
namespace {

bool measuresCpuTime = true;
bool measuresAllocation = true;
std::atomic<int64_t> allocatedByEndedThreads;

int64_t idOf(const Thread& thread) { return known::Thread::tid.get(objectOf(thread)); }

// How long each thread has blocked and waited since monitoring was turned on.
class ContentionTimes {
 public:
  struct Millis {
    int64_t blocked = -1;  // ThreadInfo reports -1 while monitoring is off
    int64_t waited = -1;
  };

  [[nodiscard]] bool isOn() const { return subscription_ != nullptr; }

  // ThreadImpl holds its own lock around this call, so two calls never overlap.
  void turn(bool on) {
    if (on == isOn()) return;
    auto listener = [this](const hooks::ThreadStatusChanged& event) { record(*event.thread, event.status); };
    subscription_.reset(on ? new hooks::Subscription(hooks::Hooks::on<hooks::ThreadStatusChanged>(listener)) : nullptr);
    port::LockGuard guard(lock_);
    totals_.clear();
  }

  Millis of(int64_t id) {
    if (!isOn()) return {};
    port::LockGuard guard(lock_);
    auto found = totals_.find(id);
    if (found == totals_.end()) return {0, 0};
    found->second.bringUpToDate();
    return {found->second.blockedNanos / port::kNanosPerMilli, found->second.waitedNanos / port::kNanosPerMilli};
  }

  void forget(int64_t id) {
    port::LockGuard guard(lock_);
    totals_.erase(id);
  }

 private:
  struct Totals {
    JavaStatus status = JavaStatus::Runnable;
    int64_t since = 0;
    int64_t blockedNanos = 0;
    int64_t waitedNanos = 0;

    void bringUpToDate() {
      int64_t now = port::monotonicNanos();
      int64_t elapsed = now - std::exchange(since, now);
      if (status != JavaStatus::Runnable) (status == JavaStatus::Blocked ? blockedNanos : waitedNanos) += elapsed;
    }
  };

  void record(const Thread& thread, JavaStatus status) {
    if (thread.javaThread == nullptr) return;
    if (status == JavaStatus::Terminated) return forget(idOf(thread));
    port::LockGuard guard(lock_);
    Totals& totals = totals_[idOf(thread)];
    totals.bringUpToDate();
    totals.status = status;
  }

  port::Mutex lock_{port::LockRank::ThreadBeans};
  std::unordered_map<int64_t, Totals> totals_ VM_GUARDED_BY(lock_);
  std::unique_ptr<hooks::Subscription> subscription_;
};

ContentionTimes contention;

bool monitorsContention(Object* /*self*/) { return contention.isOn(); }
void setMonitorsContention(Thread& /*thread*/, bool on) { contention.turn(on); }
// The JDK calls this only just before it turns monitoring on, which resets all the times anyway.
void resetContentionTimes(int64_t /*id*/) {}

Result<Ref<Object>> infoOf(Thread& thread, const ThreadRecord& record) {
  // ThreadInfo's constructor expects these flags in the same int as the thread's status.
  constexpr int32_t kSuspended = 0x10'0000;
  constexpr int32_t kInNative = 0x40'0000;
  ContentionTimes::Millis times = contention.of(record.id);
  std::vector<Handle<Object>> monitors;
  std::vector<int32_t> depths;
  for (const ThreadRecord::HeldMonitor& monitor : record.monitors) {
    monitors.push_back(monitor.object);
    depths.push_back(monitor.depth);
  }
  Handle<Array> trace = thread.hold(TRY(newStackTrace(thread, record.frames)));
  Handle<Array> monitorArray = thread.hold(TRY(buildObjectArray(thread, *coreClasses.object, monitors)));
  Handle<Array> depthArray = thread.hold(TRY(buildPrimitiveArray(thread, Type::Int, depths)));
  Handle<Array> synchronizers = thread.hold(TRY(buildObjectArray(thread, *coreClasses.object, record.synchronizers)));
  int32_t state =
      static_cast<int32_t>(record.status) | (record.isSuspended ? kSuspended : 0) | (record.isInNative ? kInNative : 0);
  return known::ThreadInfo::constructor.construct(thread, record.javaThread, state, record.awaited, record.owner,
                                                  static_cast<int64_t>(record.blockedCount), times.blocked,
                                                  static_cast<int64_t>(record.waitedCount), times.waited, trace,
                                                  monitorArray, depthArray, synchronizers);
}

// Returns a ThreadInfo for each id, or for every thread if `ids` is null. The element is null for a thread that is not
// alive.
Result<Ref<Array>> dumpThreads(Thread& thread, Handle<Array> ids, bool monitors, bool synchronizers, int32_t maxDepth) {
  Class* component = TRY(known::ThreadInfo::klass.load(thread));
  RecordDetail detail{.maxFrames = maxDepth < 0 ? SIZE_MAX : maxDepth,
                      .hiddenFrames = true,
                      .monitors = monitors,
                      .synchronizers = synchronizers};
  if (ids) detail.ids.emplace(ids->elements<int64_t>().begin(), ids->elements<int64_t>().end());
  HandleList handles;
  std::vector<ThreadRecord> all = recordThreads(thread, handles, std::move(detail));
  return buildArray(thread, *component, ids ? ids->length : all.size(), [&](size_t i) -> Result<Ref<Object>> {
    const ThreadRecord* found = ids ? findRecord(all, ids->elements<int64_t>()[i]) : &all[i];
    return found == nullptr ? nullptr : TRY(infoOf(thread, *found));
  });
}

Result<> getThreadInfo(Thread& thread, Handle<Array> ids, int32_t maxDepth, Handle<Array> result) {
  Ref<Array> infos = TRY(dumpThreads(thread, ids, false, false, maxDepth));
  for (int32_t i = 0; i < infos->length; ++i) result->store(i, infos->load(i));
  return {};
}

template <bool MonitorsOnly>
Result<Ref<Array>> findDeadlockedThreads(Thread& thread) {
  HandleList handles;
  std::vector<ThreadRecord> all = recordThreads(thread, handles, {});
  std::vector<Handle<Object>> deadlocked;
  for (const std::vector<const ThreadRecord*>& cycle : findDeadlocks(all, MonitorsOnly)) {
    for (const ThreadRecord* member : cycle) deadlocked.push_back(member->javaThread);
  }
  if (deadlocked.empty()) return nullptr;
  return buildObjectArray(thread, *TRY(known::Thread::klass.load(thread)), deadlocked);
}

// A thread that has not yet run has the osId 0: see cpuNanosOf.
int64_t userTime(const Thread& thread) {
  return thread.identity.osId == 0 ? 0 : port::threadUserCpuNanos(thread.identity.osId);
}

// The id 0 means the current thread. Returns -1 for a thread that is not alive.
template <auto Measure>
int64_t measureOne(Thread& thread, int64_t id) {
  if (id == 0) return Measure(thread);
  int64_t value = -1;
  forEachThread([&](Thread& other) {
    if (isAlive(other) && idOf(other) == id) value = Measure(other);
  });
  return value;
}

template <auto Measure>
void measureEach(Thread& /*thread*/, Handle<Array> ids, Handle<Array> values) {
  std::unordered_map<int64_t, int64_t> valueById;
  for (int64_t id : ids->elements<int64_t>()) valueById[id] = -1;
  forEachThread([&](Thread& other) {
    if (isAlive(other) && valueById.contains(idOf(other))) valueById[idOf(other)] = Measure(other);
  });
  std::ranges::transform(ids->elements<int64_t>(), values->elements<int64_t>().begin(),
                         [&](int64_t id) { return valueById[id]; });
}

int64_t totalAllocatedBytes(Thread& /*thread*/) {
  int64_t total = allocatedByEndedThreads;
  forEachThread([&](Thread& other) { total += isAlive(other) ? allocatedBytesOf(other) : 0; });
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

}  // namespace

void bindThreadManagementNatives(NativeTable& natives) {
  static const hooks::Subscription kEndings = hooks::Hooks::on<hooks::ThreadEnding>(
      [](const hooks::ThreadEnding& event) { allocatedByEndedThreads += allocatedBytesOf(*event.thread); });

  constexpr auto kThreads = "sun/management/ThreadImpl";
  natives.bind<dumpThreads>(kThreads, "dumpThreads0");
  natives.bind<getThreadInfo>(kThreads, "getThreadInfo1");
  natives.bind<findDeadlockedThreads<true>>(kThreads, "findMonitorDeadlockedThreads0");
  natives.bind<findDeadlockedThreads<false>>(kThreads, "findDeadlockedThreads0");
  natives.bind<measureOne<cpuNanosOf>>(kThreads, "getThreadTotalCpuTime0");
  natives.bind<measureEach<cpuNanosOf>>(kThreads, "getThreadTotalCpuTime1");
  natives.bind<measureOne<userTime>>(kThreads, "getThreadUserCpuTime0");
  natives.bind<measureEach<userTime>>(kThreads, "getThreadUserCpuTime1");
  natives.bind<measureOne<allocatedBytesOf>>(kThreads, "getThreadAllocatedMemory0");
  natives.bind<measureEach<allocatedBytesOf>>(kThreads, "getThreadAllocatedMemory1");
  natives.bind<totalAllocatedBytes>(kThreads, "getTotalThreadAllocatedMemory");
  natives.bindLeaf<turn<measuresCpuTime>>(kThreads, "setThreadCpuTimeEnabled0");
  natives.bindLeaf<turn<measuresAllocation>>(kThreads, "setThreadAllocatedMemoryEnabled0");
  natives.bind<setMonitorsContention>(kThreads, "setThreadContentionMonitoringEnabled0");
  natives.bindLeaf<resetContentionTimes>(kThreads, "resetContentionTimes0");
  natives.bindLeaf<resetPeakThreadCount>(kThreads, "resetPeakThreadCount0");

  constexpr auto kManagement = "sun/management/VMManagementImpl";
  natives.bindLeaf<monitorsContention>(kManagement, "isThreadContentionMonitoringEnabled");
  natives.bindLeaf<isOn<measuresCpuTime>>(kManagement, "isThreadCpuTimeEnabled");
  natives.bindLeaf<isOn<measuresAllocation>>(kManagement, "isThreadAllocatedMemoryEnabled");
  natives.bindLeaf<count<&ThreadCounts::started>>(kManagement, "getTotalThreadCount");
  natives.bindLeaf<count<&ThreadCounts::live>>(kManagement, "getLiveThreadCount");
  natives.bindLeaf<count<&ThreadCounts::peak>>(kManagement, "getPeakThreadCount");
  natives.bindLeaf<count<&ThreadCounts::daemons>>(kManagement, "getDaemonThreadCount");
}

}  // namespace vm
