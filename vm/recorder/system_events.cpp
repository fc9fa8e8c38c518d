// The periodic events that describe the machine and the process.
#include <algorithm>
#include <unordered_map>

#include "port/machine.h"
#include "port/system.h"
#include "port/thread.h"
#include "vm/model/thread_list.h"
#include "vm/recorder/clock.h"
#include "vm/recorder/descriptions.h"
#include "vm/recorder/event_types.h"
#include "vm/support/text.h"
#include "vm/threads/thread_object.h"

namespace vm::recorder {
namespace {

void emitOs(const EventType& type, Thread& /*thread*/) {
  type.write({{"osVersion", "Linux " + port::kernelVersion()}});
}

void emitProcessors(const EventType& type, Thread& /*thread*/) {
  const port::ProcessorModel model = port::processorModel();
  type.write({{"cpu", model.name},
              {"description", model.name + "\nFeatures: " + model.features},
              {"sockets", model.sockets},
              {"cores", model.cores},
              {"hwThreads", model.threads}});
}

// The recorder reads the system's clock, and never the processor's counter.
void emitClock(const EventType& type, Thread& /*thread*/) {
  type.write({{"fastTimeEnabled", false}, {"osFrequency", port::kNanosPerSecond}});
}

void emitEnvironment(const EventType& type, Thread& /*thread*/) {
  for (std::string_view value : port::environmentEntries()) {
    const std::string_view name = takeUntil(value, '=');
    type.write({{"key", name}, {"value", value}});
  }
}

void emitPhysicalMemory(const EventType& type, Thread& /*thread*/) {
  const uint64_t total = port::machineMemory().totalBytes;
  type.write({{"totalSize", total}, {"usedSize", total - std::min(total, port::freePhysicalMemoryBytes())}});
}

void emitResidentSize(const EventType& type, Thread& /*thread*/) {
  const uint64_t size = port::residentBytes();
  type.write({{"size", size}, {"peak", std::max(size, port::peakResidentBytes())}});
}

double shareOf(int64_t part, int64_t whole) {
  return whole <= 0 ? 0 : std::clamp(static_cast<double>(part) / static_cast<double>(whole), 0.0, 1.0);
}

// The JDK asks for one periodic event at a time, so the two functions below need no lock for their earlier readings.

// A load is over the time since the last event. The first reading therefore gives no event.
void emitCpuLoad(const EventType& type, Thread& /*thread*/) {
  static constinit std::optional<port::SystemCpuTimes> lastMachine;
  static constinit port::CpuTimes lastOwn{};
  const std::optional<port::SystemCpuTimes> machine = port::systemCpuTimes();
  const port::CpuTimes own = port::processCpuTimes();
  if (machine && lastMachine) {
    const int64_t total = machine->totalNanos - lastMachine->totalNanos;
    if (total <= 0) return;
    const double user = shareOf(own.userNanos - lastOwn.userNanos, total);
    const double system = shareOf(own.systemNanos - lastOwn.systemNanos, total);
    // The machine's times are coarser than the process's.
    const double busy =
        std::max(shareOf(machine->busyNanos - lastMachine->busyNanos, total), std::min(user + system, 1.0));
    type.write({{"jvmUser", user}, {"jvmSystem", system}, {"machineTotal", busy}});
  }
  lastMachine = machine;
  lastOwn = own;
}

// Each thread's share of all processors. A thread that has been almost idle gets no event.
void emitThreadLoads(const EventType& type, Thread& /*thread*/) {
  static auto& lastTimes = *new std::unordered_map<int32_t, port::CpuTimes>;
  static constinit int64_t lastTicks = 0;
  const int64_t now = ticksNow();
  const int64_t available = (now - std::exchange(lastTicks, now)) * port::processorCount();
  std::vector<std::pair<int32_t, Ref<Object>>> threads;
  forEachThread([&](const Thread& each) {
    if (isAlive(each)) threads.emplace_back(each.identity.osId, objectOf(each));
  });
  auto earlier = std::exchange(lastTimes, {});
  for (const auto& [osId, object] : threads) {
    const int64_t userNanos = port::threadUserCpuNanos(osId);
    const int64_t allNanos = port::threadCpuNanos(osId);
    if (osId == 0 || userNanos < 0 || allNanos < 0) continue;
    const port::CpuTimes times = lastTimes[osId] = {userNanos, allNanos - userNanos};
    const int64_t user = times.userNanos - earlier[osId].userNanos;
    const int64_t system = times.systemNanos - earlier[osId].systemNanos;
    if (user + system < port::kNanosPerMilli) continue;
    type.write({{"eventThread", describeThread(object)},
                {"user", shareOf(user, available)},
                {"system", shareOf(system, available)}});
  }
}

VM_RECORDER_EVENT EventType types[] = {
    {"jdk.OSInformation", {.emit = emitOs}},
    {"jdk.CPUInformation", {.emit = emitProcessors}},
    {"jdk.CPUTimeStampCounter", {.emit = emitClock}},
    {"jdk.InitialEnvironmentVariable", {.emit = emitEnvironment}},
    {"jdk.PhysicalMemory", {.emit = emitPhysicalMemory}},
    {"jdk.ResidentSetSize", {.emit = emitResidentSize}},
    {"jdk.CPULoad", {.emit = emitCpuLoad}},
    {"jdk.ThreadCPULoad", {.emit = emitThreadLoads}},
};

}  // namespace
}  // namespace vm::recorder
