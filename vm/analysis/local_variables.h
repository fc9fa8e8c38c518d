// What a class file's tables and code say of a method's local variables.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "vm/analysis/control_flow.h"
#include "vm/model/members.h"

namespace vm {

// A row of a LocalVariableTable, or an argument. Nothing has verified a row against the code.
struct LocalVariable {
  int start;  // bcis of the class file
  int end;
  int slot;
  std::string_view descriptor;
  bool isArgument;

  [[nodiscard]] bool covers(int bci) const { return start <= bci && bci < end; }
};

// The rows of the body's tables, and then its arguments, which cover all its code. A debugger can see these variables
// even where the code will not use them again.
std::vector<LocalVariable> localVariablesOf(const Method& body);

// The first of the body's variables that is in the slot at `bci`, or null.
const LocalVariable* variableAt(std::span<const LocalVariable> variables, const Method& body, int bci, int slot);

constexpr bool readsLocal(Op op) { return isBetween(op, Op::Iload, Op::Aload) || op == Op::Iinc; }
constexpr bool overwritesLocal(Op op) { return isBetween(op, Op::Istore, Op::Astore); }

// An instruction that reads what the local holds at `bci`. There is none if every path overwrites it first, or ends.
std::optional<Op> nextReadOf(const Method& body, const ControlFlow& flow, int bci, int local);

}  // namespace vm
