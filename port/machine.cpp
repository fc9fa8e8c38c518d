#include "port/machine.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "port/file.h"
#include "port/text.h"

namespace port {

ProcessorModel processorModel() {
  const std::string text = readFile("/proc/cpuinfo").value_or("");
  ProcessorModel model;
  std::set<std::string_view> sockets;
  std::set<std::pair<std::string_view, std::string_view>> cores;
  std::string_view socket;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view value = takeUntil(rest, '\n');
    std::string_view name = takeUntil(value, ':');
    name = takeUntil(name, '\t');
    value.remove_prefix(value.starts_with(' ') ? 1 : 0);
    if (name == "processor") ++model.threads;
    if (name == "model name") model.name = value;
    if (name == "flags") model.features = value;
    if (name == "physical id") sockets.insert(socket = value);
    if (name == "core id") cores.emplace(socket, value);
  }
  // Some virtual machines tell nothing of sockets and cores.
  model.sockets = std::max<size_t>(sockets.size(), 1);
  model.cores = cores.empty() ? model.threads : cores.size();
  return model;
}

MachineMemory machineMemory() {
  struct sysinfo info {};
  sysinfo(&info);
  return {uint64_t{info.totalram} * info.mem_unit, uint64_t{info.totalswap} * info.mem_unit};
}

uint64_t peakResidentBytes() {
  constexpr uint64_t kBytesPerUnit = 1024;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * kBytesPerUnit;
}

std::vector<std::string_view> environmentEntries() {
  std::vector<std::string_view> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

}  // namespace port
