#include "port/limits.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "port/file.h"
#include "port/text.h"
#include "port/virtual_memory.h"

namespace port {
namespace {

constexpr size_t kUlimitUnit = 1024;
// The C library may have one arena for each such part of `ulimit -v`. Only the first reserves no addresses.
constexpr size_t kLimitPerArena = size_t{1} << 30;
constexpr size_t kArenaBytes = size_t{64} << 20;
// Enough to throw and print an error: a compilation, a scavenge, and the next step of the metadata and the code cache.
constexpr size_t kHeadroomBytes = size_t{16} << 20;

std::optional<size_t> softLimit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

// Empty if the file cannot be read. It does not allocate, since memory may have run out.
std::string_view readStartOf(const char* path, std::span<char> buffer) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const ssize_t bytes = read(file, buffer.data(), buffer.size());
  close(file);
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(bytes, 0))};
}

bool isOvercommitStrict() {
  char mode[1];
  static const bool kIsStrict = readStartOf("/proc/sys/vm/overcommit_memory", mode) == "2";
  return kIsStrict;
}

bool fitsCommitLimit(size_t bytes) {
  constexpr size_t kKeptByKernel = size_t{136} << 20;  // the defaults of user_reserve_kbytes and admin_reserve_kbytes
  char buffer[4096];
  const std::string_view text = readStartOf("/proc/meminfo", buffer);
  const auto bytesOf = [&](std::string_view label) {
    std::string_view rest = text.substr(std::min(text.find_first_of("0123456789", text.find(label)), text.size()));
    return takeNumber(rest).value_or(0) * kUlimitUnit;
  };
  const size_t limit = bytesOf("CommitLimit:");
  return limit == 0 || bytesOf("Committed_AS:") + kKeptByKernel + bytes <= limit;
}

// This asks the kernel for its counts. A trial mapping would take the room from other threads while it lasted.
bool fitsLimits(size_t bytes) {
  if (isOvercommitStrict() && !fitsCommitLimit(bytes)) return false;
  const std::optional<size_t> data = dataLimit();
  const std::optional<size_t> addresses = addressSpaceLimit();
  if (!data && !addresses) return true;

  char buffer[256];
  std::string_view text = readStartOf("/proc/self/statm", buffer);
  struct {
    uint64_t mapped, resident, shared, code, unused, data;
  } pages{};
  for (uint64_t* count : {&pages.mapped, &pages.resident, &pages.shared, &pages.code, &pages.unused, &pages.data})
    *count = takeNumber(text).value_or(0);
  const size_t forNewArena = addresses >= 2 * kLimitPerArena ? kArenaBytes : 0;
  return pages.data * kPageSize + bytes <= data.value_or(SIZE_MAX) &&
         pages.mapped * kPageSize + bytes + forNewArena <= addresses.value_or(SIZE_MAX);
}

// Stacks that other threads are about to map, and that the kernel's counts may not include yet.
constinit std::atomic<size_t> claimedStackBytes = 0;

}  // namespace

std::optional<size_t> addressSpaceLimit() { return softLimit(RLIMIT_AS); }

std::optional<size_t> dataLimit() { return softLimit(RLIMIT_DATA); }

void fitCHeapInAddressSpace() {
  constexpr size_t kArenasPerProcessor = 8;
  const std::optional<size_t> limit = addressSpaceLimit();
  if (!limit || std::getenv("MALLOC_ARENA_MAX") != nullptr) return;
  const size_t arenas = std::max<size_t>(*limit / kLimitPerArena, 1);
  if (arenas < kArenasPerProcessor * sysconf(_SC_NPROCESSORS_ONLN)) mallopt(M_ARENA_MAX, static_cast<int>(arenas));
}

RoomForStack::RoomForStack(size_t bytes)
    : bytes_(bytes), isGranted_(fitsLimits((claimedStackBytes += bytes) + kHeadroomBytes)) {
  if (!isGranted_) errno = ENOMEM;
}

RoomForStack::~RoomForStack() { claimedStackBytes -= bytes_; }

void raiseOpenFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string_view describeMemoryLimits(std::span<char> buffer) {
  char* end = buffer.data();
  const auto room = [&] { return buffer.data() + buffer.size() - end; };
  const auto add = [&](const char* setting, size_t value) {
    end = fmt::format_to_n(end, room(), "{}{} is {}", end == buffer.data() ? " (" : ", ", setting, value).out;
  };
  if (const std::optional<size_t> limit = dataLimit()) add("ulimit -d", *limit / kUlimitUnit);
  if (const std::optional<size_t> limit = addressSpaceLimit()) add("ulimit -v", *limit / kUlimitUnit);
  if (isOvercommitStrict()) add("vm.overcommit_memory", 2);
  if (end != buffer.data() && room() > 0) *end++ = ')';
  return {buffer.data(), end};
}

std::string mappingErrorText() {
  char buffer[128];
  return lastErrorText().append(describeMemoryLimits(buffer));
}

}  // namespace port
