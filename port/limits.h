// The limits that `ulimit` and the kernel's settings put on this process.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace port {

// Of `ulimit -v`, in bytes.
[[nodiscard]] std::optional<size_t> addressSpaceLimit();
// Of `ulimit -d`, in bytes.
[[nodiscard]] std::optional<size_t> dataLimit();

// The C library reserves 64 MB of addresses for each thread that allocates, up to eight for each processor. Under
// `ulimit -v` this keeps them to a small share of the limit, unless the user has set MALLOC_ARENA_MAX.
void fitCHeapInAddressSpace();

// Leave to map a thread's stack, for as long as this exists. Most of the VM's small allocations cannot fail, so the
// stack that used up the last of a limit would end the process, where the program should get an error. Leave is
// therefore refused, with errno set, unless some megabytes would remain under `ulimit -d`, `ulimit -v` and strict
// overcommit.
class RoomForStack {
 public:
  explicit RoomForStack(size_t bytes);
  ~RoomForStack();
  RoomForStack(const RoomForStack&) = delete;
  RoomForStack& operator=(const RoomForStack&) = delete;

  explicit operator bool() const { return isGranted_; }

 private:
  size_t bytes_;
  bool isGranted_;
};

// Raises the soft limit on open files to the hard one.
void raiseOpenFileLimit();

// The settings that can make the system refuse memory that the machine has, as the end of an error message:
// " (ulimit -d is 50000)". Empty if there are none. It does not allocate, and returns a part of `buffer`.
[[nodiscard]] std::string_view describeMemoryLimits(std::span<char> buffer);
// lastErrorText and those settings, for a mapping that has just failed.
[[nodiscard]] std::string mappingErrorText();

}  // namespace port
