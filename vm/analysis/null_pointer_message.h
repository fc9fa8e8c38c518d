// Builds the helpful message of a NullPointerException (JEP 358).
#pragma once

#include <string>

#include "vm/model/members.h"

namespace vm {

// Says what the instruction could not do, and where the null came from. The result is empty if the instruction
// dereferences nothing, as when the program constructs the exception itself.
std::string explainNullPointer(const Method& method, int bci);

}  // namespace vm
