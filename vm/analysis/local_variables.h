// What a class file says of a method's local variables, for debuggers.
#pragma once

#include <vector>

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

}  // namespace vm
