#include "port/system.h"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "port/file.h"
#include "port/text.h"
#include "port/time.h"
#include "port/virtual_memory.h"

namespace port {
namespace {

std::optional<uint64_t> takeNumber(std::string_view& text) {
  const std::string_view word = takeUntil(text, ' ');
  uint64_t number = 0;
  if (std::from_chars(word.begin(), word.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

// Returns nullopt if the file is missing or the word is not an unsigned number. "max" and "-1" both mean no limit.
std::optional<uint64_t> readNumber(const std::string& path, unsigned wordIndex = 0) {
  const std::string contents = readFile(path).value_or("");
  std::string_view text = contents;
  for (unsigned i = 0; i < wordIndex; ++i) takeUntil(text, ' ');
  return takeNumber(text);
}

template <typename T>
void tighten(std::optional<T>& limit, std::optional<T> other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

std::optional<unsigned> readProcessorQuota(const std::string& quotaPath, const std::string& periodPath,
                                           unsigned periodWord) {
  const std::optional<uint64_t> quota = readNumber(quotaPath);
  if (!quota) return std::nullopt;
  const uint64_t period = readNumber(periodPath, periodWord).value_or(0);
  if (period == 0) return std::nullopt;
  return std::max<uint64_t>(1, (*quota + period - 1) / period);
}

// A group of version 2 lists no controllers.
void applyGroup(ContainerLimits& limits, std::string_view controllers, const std::string& directory) {
  if (controllers.empty()) {
    tighten(limits.memoryBytes, readNumber(directory + "/memory.max"));
    tighten(limits.processors, readProcessorQuota(directory + "/cpu.max", directory + "/cpu.max", 1));
  }
  while (!controllers.empty()) {
    const std::string_view controller = takeUntil(controllers, ',');
    if (controller == "memory") tighten(limits.memoryBytes, readNumber(directory + "/memory.limit_in_bytes"));
    if (controller == "cpu") {
      tighten(limits.processors,
              readProcessorQuota(directory + "/cpu.cfs_quota_us", directory + "/cpu.cfs_period_us", 0));
    }
  }
}

const ContainerLimits& ownLimits() {
  static const ContainerLimits kLimits =
      readContainerLimits(readFile("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup");
  return kLimits;
}

unsigned affinityCount() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace

bool isLimitedByContainer() { return ownLimits().memoryBytes || ownLimits().processors; }

ContainerLimits readContainerLimits(std::string_view membership, const std::string& mount) {
  ContainerLimits limits;
  while (!membership.empty()) {
    std::string_view group = takeUntil(membership, '\n');  // "number:controllers:path"
    takeUntil(group, ':');
    const std::string_view controllers = takeUntil(group, ':');
    const std::string root = mount + "/" + std::string(controllers);
    for (; group.size() > 1 && group.front() == '/'; group = group.substr(0, group.rfind('/'))) {
      applyGroup(limits, controllers, root + std::string(group));
    }
    applyGroup(limits, controllers, root);
  }
  return limits;
}

unsigned processorCount() {
  static const unsigned kCount = std::min(affinityCount(), ownLimits().processors.value_or(UINT32_MAX));
  return kCount;
}

uint64_t physicalMemoryBytes() {
  static const uint64_t kBytes =
      std::min(sysconf(_SC_PHYS_PAGES) * kPageSize, ownLimits().memoryBytes.value_or(UINT64_MAX));
  return kBytes;
}

uint64_t freePhysicalMemoryBytes() { return sysconf(_SC_AVPHYS_PAGES) * kPageSize; }

ProcessSize processSize() {
  const std::string contents = readFile("/proc/self/statm").value_or("");
  std::string_view text = contents;
  const uint64_t size = takeNumber(text).value_or(0);
  const uint64_t resident = takeNumber(text).value_or(0);
  const uint64_t shared = takeNumber(text).value_or(0);
  return {size * kPageSize, resident * kPageSize, (size - shared) * kPageSize};
}

uint64_t residentBytes() { return processSize().physicalBytes; }

std::optional<SystemCpuTimes> systemCpuTimes() {
  constexpr std::string_view kHeading = "cpu  ";
  enum Column : uint8_t { User, Nice, System, Idle, AwaitingInput, Interrupts, SoftInterrupts, Stolen, ColumnCount };
  const std::string contents = readFile("/proc/stat").value_or("");
  if (!contents.starts_with(kHeading)) return std::nullopt;
  std::string_view text = std::string_view(contents).substr(kHeading.size());
  SystemCpuTimes times{.processors = static_cast<unsigned>(sysconf(_SC_NPROCESSORS_ONLN))};
  for (int column = 0; column < ColumnCount; ++column) {
    const auto nanos = static_cast<int64_t>(takeNumber(text).value_or(0)) * (kNanosPerSecond / sysconf(_SC_CLK_TCK));
    times.totalNanos += nanos;
    if (column != Idle && column != AwaitingInput) times.busyNanos += nanos;
  }
  return times;
}

std::string hostName() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

std::string kernelVersion() {
  utsname names{};
  uname(&names);
  return names.release;
}

int loadAverages(double* averages, int count) { return getloadavg(averages, count); }

const char* environmentVariable(const char* name) { return std::getenv(name); }

std::string executablePath() { return realPath("/proc/self/exe").value_or(""); }

int processId() { return getpid(); }

void exitProcess(int status) {
  std::fflush(nullptr);
  _exit(status);
}

void abortProcess() { std::abort(); }

}  // namespace port
