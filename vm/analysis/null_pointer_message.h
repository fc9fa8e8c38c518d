#pragma once

#include <string>

#include "vm/model/members.h"

namespace vm {

// What the instruction could not do, and where its null came from, as JEP 358 words it. Empty if the instruction
// dereferences nothing, as when a program makes the exception itself.
std::string explainNullPointer(const Method& method, int bci);

}  // namespace vm
