// -Xprof: samples all threads by processor time, and reports as the VM exits.
#pragma once

#include "options/values.h"
#include "port/problem.h"

namespace vm {

bool isProfileRequested(const options::Values& values);
// Call this on the main thread, before it runs Java code. Compiled code should be made with -Xjit:positions.
Problem startProfiler(const options::Values& values);

}  // namespace vm
