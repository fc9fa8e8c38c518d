// The decoder's pass over the bytecode, which picks a handler and operand slots for each instruction.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "vm/analysis/control_flow.h"
#include "vm/interpreter/instruction.h"

namespace vm {

// Only this many entries of the operand stack can be folded, because Translation::absentSlots has one bit for each.
constexpr size_t kFoldableDepth = 64;

struct Target {
  int value;  // a bci, or the index of an instruction
  bool isInstruction = false;
};

struct Translation {
  struct Switch {
    size_t instruction;
    Target fallback;
    std::vector<std::pair<int32_t, Target>> cases;
  };

  std::vector<Instruction> instructions;
  // For each instruction, a mask of the stack entries that are folded and so are not in their own slots. Those slots
  // hold stale data, which the collector must not read.
  std::vector<uint64_t> absentSlots;
  std::vector<std::pair<size_t, Target>> branches;
  std::vector<Switch> switches;
};

// The result is deterministic, so frame maps can be made later by translating again instead of being stored.
Translation translate(const Method& method, const ControlFlow& flow, bool fold);

// Says where each entry of the operand stack is while that instruction runs, except those that it has popped.
std::vector<Operand> operandsDuring(const Method& method, const ControlFlow& flow, bool fold, size_t instruction);

}  // namespace vm
