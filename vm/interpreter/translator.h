// The decoder's pass over the bytecode, which picks a handler and operand slots for each instruction.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "vm/analysis/control_flow.h"
#include "vm/interpreter/instruction.h"

namespace vm {

// Deeper entries of the operand stack are always in their slots.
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
  // For each instruction, a bit for each stack entry that its slot does not hold yet.
  std::vector<uint64_t> absentSlots;
  std::vector<std::pair<size_t, Target>> branches;
  std::vector<Switch> switches;
};

// The same input always gives the same result.
Translation translate(const Method& method, const ControlFlow& flow, bool fold);

// The operand stack while the instruction of that index runs, less what the instruction has taken from it.
std::vector<Operand> operandsDuring(const Method& method, const ControlFlow& flow, bool fold, size_t instruction);

}  // namespace vm
