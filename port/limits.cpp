#include "port/limits.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "port/file.h"

namespace port {
namespace {

std::optional<size_t> softLimit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

bool isOvercommitStrict() {
  const int file = open("/proc/sys/vm/overcommit_memory", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  char mode = 0;
  const bool isStrict = read(file, &mode, 1) == 1 && mode == '2';
  close(file);
  return isStrict;
}

}  // namespace

std::optional<size_t> addressSpaceLimit() { return softLimit(RLIMIT_AS); }

std::optional<size_t> dataLimit() { return softLimit(RLIMIT_DATA); }

void fitCHeapInAddressSpace() {
  constexpr size_t kLimitPerArena = size_t{1} << 30;
  constexpr size_t kArenasPerProcessor = 8;
  const std::optional<size_t> limit = addressSpaceLimit();
  if (!limit || std::getenv("MALLOC_ARENA_MAX") != nullptr) return;
  const size_t arenas = std::max<size_t>(*limit / kLimitPerArena, 1);
  if (arenas < kArenasPerProcessor * sysconf(_SC_NPROCESSORS_ONLN)) mallopt(M_ARENA_MAX, static_cast<int>(arenas));
}

void raiseOpenFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string_view describeMemoryLimits(std::span<char> buffer) {
  constexpr size_t kUlimitUnit = 1024;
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
