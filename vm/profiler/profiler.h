// -Xprof: samples all threads by processor time, and reports as the VM exits.
#pragma once

#include <string>

#include "vm/support/problem.h"

namespace vm {

// On the main thread, before it runs Java code. With a `path`, collapsed stacks go there. Compiled code should be made
// with -Xjit:positions.
Problem startProfiler(const std::string& path);

}  // namespace vm
