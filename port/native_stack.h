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

// The stack slot of the oldest return address that the unwinder can reach; the code that it returns to has no unwind
// tables. Zero if `faultPc`, at which the current signal arrived, is not readable.
[[nodiscard]] uintptr_t oldestReturnAddressSlot(uintptr_t faultPc);

// Names code addresses. It reads the executable's symbol table, and so knows functions that the dynamic loader does
// not.
class CodeNames {
 public:
  CodeNames();

  // "vm::haltVm+0x1d" or "libc.so.6!write+0x1d", as far as it is known.
  [[nodiscard]] std::string describe(uintptr_t address) const;

 private:
  OrProblem<MappedFile> executable_;
};

// A line for each frame of this thread, starting with the frame whose pc is `fromPc`.
[[nodiscard]] std::string describeNativeStack(uintptr_t fromPc);

}  // namespace port
