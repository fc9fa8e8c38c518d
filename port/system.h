// The machine and the process.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace port {

// What this process may use: both honour the limits of its container, and are read once.
[[nodiscard]] unsigned processorCount();
[[nodiscard]] uint64_t physicalMemoryBytes();
[[nodiscard]] bool isLimitedByContainer();

struct ContainerLimits {
  std::optional<uint64_t> memoryBytes;
  std::optional<unsigned> processors;
};

// The tightest limits among a process's control groups (version 1 or 2) and their ancestors. `membership` is the text
// of /proc/self/cgroup, and `mount` is where the groups are mounted.
[[nodiscard]] ContainerLimits readContainerLimits(std::string_view membership, const std::string& mount);

// The whole machine's free memory. The page cache counts as used.
[[nodiscard]] uint64_t freePhysicalMemoryBytes();

struct ProcessSize {
  uint64_t virtualBytes;
  uint64_t physicalBytes;
  uint64_t privateBytes;  // virtualBytes, less the resident pages that are shared with files
};

[[nodiscard]] ProcessSize processSize();
[[nodiscard]] uint64_t residentBytes();

// Since the machine started, over all its processors. time.h has the process's times.
struct SystemCpuTimes {
  int64_t busyNanos;
  int64_t totalNanos;
  unsigned processors;  // that are online
};

[[nodiscard]] std::optional<SystemCpuTimes> systemCpuTimes();

[[nodiscard]] std::string kernelVersion();
[[nodiscard]] std::string hostName();
// Over 1, 5 and 15 minutes. Returns how many it filled in, or -1.
int loadAverages(double* averages, int count);

// Null if it is not set.
[[nodiscard]] const char* environmentVariable(const char* name);
[[nodiscard]] std::string executablePath();
[[nodiscard]] int processId();

// Flushes C's streams and ends the process. Runs no destructors, since other threads may still be running.
[[noreturn]] void exitProcess(int status);
[[noreturn]] void abortProcess();

}  // namespace port
