// The machine and the process.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace port {

// What this process may use, within the limits of its container. The number of processors follows changes to the
// container's quota and to the calling thread's affinity. The memory is read once.
[[nodiscard]] unsigned processorCount();
[[nodiscard]] uint64_t physicalMemoryBytes();

// With false, those two describe the machine. Call it before there are other threads.
void setHonoursContainer(bool honours);
[[nodiscard]] bool honoursContainer();
// A guess: the process may not use all the machine, or it may not change its control groups.
[[nodiscard]] bool isInContainer();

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
// The same, after running the atexit handlers and destructors of shared libraries. The executable must have none of its
// own: see no_destructors.cpp.
[[noreturn]] void exitWithHandlers(int status);
[[noreturn]] void abortProcess();

}  // namespace port
