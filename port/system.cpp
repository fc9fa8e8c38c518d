#include "port/system.h"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "port/control_groups.h"
#include "port/file.h"
#include "port/machine.h"
#include "port/text.h"
#include "port/time.h"
#include "port/virtual_memory.h"

namespace port {
namespace {

constinit bool isContainerIgnored = false;

const ControlGroups& ownGroups() {
  static const auto* const kGroups =
      new ControlGroups(readFile("/proc/self/cgroup").value_or(""), readFile("/proc/self/mountinfo").value_or(""));
  return *kGroups;
}

unsigned affinityCount() {
  cpu_set_t allowed[8];  // a bit for each of the 8,192 processors that Linux can have
  if (sched_getaffinity(0, sizeof allowed, allowed) != 0) return sysconf(_SC_NPROCESSORS_ONLN);
  return CPU_COUNT_S(sizeof allowed, allowed);
}

// Some programs ask for the number of processors all the time, so an answer serves for a while.
constexpr int64_t kAnswerLifeNanos = 20 * kNanosPerMilli;

unsigned recentQuota(int64_t now) {
  static constinit std::atomic<int64_t> expiry = INT64_MIN;
  static constinit std::atomic<unsigned> quota = 0;
  if (now >= expiry) {
    quota = ownGroups().processorQuota().value_or(UINT32_MAX);
    expiry = now + kAnswerLifeNanos;
  }
  return quota;
}

}  // namespace

void setHonoursContainer(bool honours) { isContainerIgnored = !honours; }

bool honoursContainer() { return !isContainerIgnored; }

bool isInContainer() {
  return honoursContainer() && (ownGroups().areReadOnly() || physicalMemoryBytes() < machineMemory().totalBytes ||
                                processorCount() < sysconf(_SC_NPROCESSORS_ONLN));
}

// A thread that changes its affinity sees that at once, unless it has been asking too often for a system call each
// time.
unsigned processorCount() {
  constexpr unsigned kFreshAnswersPerPeriod = 32;
  static constinit thread_local int64_t periodEnd = INT64_MIN;
  static constinit thread_local unsigned freshAnswersLeft = 0;
  static constinit thread_local unsigned count = 0;
  const int64_t now = monotonicNanos();
  if (now >= periodEnd) {
    periodEnd = now + kAnswerLifeNanos;
    freshAnswersLeft = kFreshAnswersPerPeriod;
  }
  if (freshAnswersLeft == 0) return count;
  --freshAnswersLeft;
  count = std::min(affinityCount(), isContainerIgnored ? UINT32_MAX : recentQuota(now));
  return count;
}

uint64_t physicalMemoryBytes() {
  if (isContainerIgnored) return machineMemory().totalBytes;
  static const uint64_t kBytes = std::min(machineMemory().totalBytes, ownGroups().memoryLimit().value_or(UINT64_MAX));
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

void exitWithHandlers(int status) { std::exit(status); }

void abortProcess() { std::abort(); }

}  // namespace port
