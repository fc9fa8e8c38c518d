// The frames of C and C++ code, and their names.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "port/file.h"

namespace port {

// Fills in this thread's return addresses, the innermost first, as far as they can be unwound. Allocates nothing.
std::span<uintptr_t> captureNativeStack(std::span<uintptr_t> frames);

// Where the oldest return address that can be unwound to is stored: past that, code has no tables. Zero if the
// signal that is being handled came at a `faultPc` that is not code.
[[nodiscard]] uintptr_t oldestReturnAddressSlot(uintptr_t faultPc);

// Knows the executable's own functions too, which the dynamic loader does not.
class CodeNames {
 public:
  CodeNames();

  // "vm::haltVm+0x1d" or "libc.so.6!write+0x1d", as far as it is known.
  [[nodiscard]] std::string describe(uintptr_t address) const;

 private:
  OrProblem<MappedFile> executable_;
};

// A line for each frame of this thread, from the one that is at `fromPc`.
[[nodiscard]] std::string describeNativeStack(uintptr_t fromPc);

}  // namespace port
