// Breakpoints and field watches. Each change is made with the world stopped, by a caller that then invalidates the code
// which these functions name (runtime/code_changes.h).
#pragma once

#include "vm/model/class.h"

namespace vm {

// A location is a bci of the class file.
bool isInstructionAt(const Method& body, int64_t location);
// The body's class must be linked. Code that stands for the body is outdated.
void setBreakpoint(Method& body, int location, bool isSet);

// Whether the body has an instruction that may use the field, and so is outdated by a change of its watches.
bool mayUseField(const Method& body, const Field& field);

}  // namespace vm
