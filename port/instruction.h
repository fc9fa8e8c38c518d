// Just enough of x86-64's encoding to step over an instruction whose memory operand has faulted.
#pragma once

#include <cstdint>
#include <optional>

#include "port/signals.h"

namespace port {

struct MemoryInstruction {
  uint8_t length;
  std::optional<Register> loaded;  // the register that a plain load replaces
};

// The instruction must be a string instruction, or have a ModRM byte that names memory.
[[nodiscard]] MemoryInstruction decodeMemoryInstruction(const uint8_t* code);

// Makes the thread resume after the instruction that faulted. If that was a plain load, its register becomes zero.
void skipFaultingInstruction(SignalContext& context);

}  // namespace port
