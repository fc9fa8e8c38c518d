// What the VM itself prints for an operator, such as a thread dump or the table of flags. It goes to standard output,
// unless a flag says otherwise.
#pragma once

#include <string_view>

#include "options/values.h"
#include "port/problem.h"

namespace vm::logging {

Problem directVmOutput(const options::Values& values);
void printVmOutput(std::string_view text);

}  // namespace vm::logging
