// The functions with which an agent measures the use of memory and processors.
#include <algorithm>
#include <utility>

#include "port/memory.h"
#include "port/system.h"
#include "port/time.h"
#include "port/virtual_memory.h"
#include "vm/agent/functions.h"

namespace vm::agent {
namespace {

VitrineStatus memorySizes(const VitrineVm* /*vm*/, VitrineMemorySizes* sizes) {
  if (sizes == nullptr) return VITRINE_ILLEGAL_ARGUMENT;
  port::ProcessSize process = port::processSize();
  *sizes = {port::freePhysicalMemoryBytes(), process.virtualBytes, process.physicalBytes, process.privateBytes};
  return VITRINE_OK;
}

VitrineStatus cpuLoad(const VitrineVm* vm, VitrineCpuLoad* load) {
  if (load == nullptr) return VITRINE_ILLEGAL_ARGUMENT;
  Agent& agent = Agent::of(vm);
  port::LockGuard guard(agent.cpuLock);
  std::optional<port::SystemCpuTimes> system = port::systemCpuTimes();
  if (!system) return VITRINE_NOT_AVAILABLE;
  port::CpuTimes process = port::processCpuTimes();
  CpuSample now{system->busyNanos, system->totalNanos, process.userNanos + process.systemNanos};
  // The load is measured between two calls. The kernel counts time in ticks, so calls a few milliseconds apart may see
  // the same total.
  if (agent.lastCpuSample && agent.lastCpuSample->totalNanos >= now.totalNanos) return VITRINE_RETRY;
  std::optional<CpuSample> last = std::exchange(agent.lastCpuSample, now);
  if (!last) return VITRINE_RETRY;
  auto shareOf = [&](int64_t nanos) {
    return std::clamp(static_cast<double>(nanos) / static_cast<double>(now.totalNanos - last->totalNanos), 0.0, 1.0);
  };
  *load = {shareOf(now.busyNanos - last->busyNanos), shareOf(now.processNanos - last->processNanos)};
  return VITRINE_OK;
}

VitrineStatus memoryCategories(const VitrineVm* /*vm*/, VitrineMemoryCategory* categories, size_t capacity,
                               size_t* count) {
  Output output(categories, capacity, count);
  if (!output.isValid()) return VITRINE_ILLEGAL_ARGUMENT;
  for (size_t i = 0; i < port::kMemoryCategoryCount; ++i) {
    auto category = static_cast<port::MemoryCategory>(i);
    port::MemoryUse use = port::memoryUse(category);
    output.add({port::nameOf(category), use.bytes, use.blocks, port::mappedUse(category).bytes});
  }
  return VITRINE_OK;
}

}  // namespace

void addSystemFunctions(VitrineVm& table) {
  table.memorySizes = memorySizes;
  table.cpuLoad = cpuLoad;
  table.memoryCategories = memoryCategories;
}

}  // namespace vm::agent
