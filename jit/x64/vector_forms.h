// How the inputs of a Machine node become the operands of its instruction, which is written
//
//   instruction result {mask}, input, input, ..., immediate
//
// A mask is no value in a register of its own. It is a folded Machine node, whose instruction sets k1 just before.
#pragma once

#include "jit/ir/node.h"

namespace jit {

using Form = uint8_t;
constexpr Form kRegistersOnly = 0;
constexpr Form kReadsMemory = 1 << 0;  // the last vector may be in memory
constexpr Form kCommutes = 1 << 1;     // the last two vectors may change places
constexpr Form kHasImmediate = 1 << 2;
constexpr Form kAccumulates = 1 << 3;  // the first input is no operand, but is in the result's register beforehand
constexpr Form kMasked = 1 << 4;       // the last input is a mask
constexpr Form kZeroes = 1 << 5;       // the lanes that the mask leaves out are cleared
constexpr Form kReadsMask = 1 << 6;    // the only input is a mask, and is an ordinary operand

constexpr size_t kNoInput = UINT16_MAX;

inline bool hasForm(const Node* machine, Form form) { return (machine->instruction().form & form) != 0; }
inline size_t memoryInputOf(const Node* machine) {
  return hasForm(machine, kReadsMemory) ? machine->inputCount - (hasForm(machine, kMasked) ? 2U : 1U) : kNoInput;
}

}  // namespace jit
