// Facts for reports about the machine and the process. Unlike those of system.h, none of them heeds a container.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace port {

struct ProcessorModel {
  std::string name;
  std::string features;
  unsigned sockets = 0;
  unsigned cores = 0;  // of all sockets together
  unsigned threads = 0;
};
[[nodiscard]] ProcessorModel processorModel();

struct MachineMemory {
  uint64_t totalBytes;
  uint64_t swapBytes;
};
[[nodiscard]] MachineMemory machineMemory();
[[nodiscard]] uint64_t peakResidentBytes();

// Each is NAME=VALUE.
[[nodiscard]] std::vector<std::string_view> environmentEntries();

}  // namespace port
