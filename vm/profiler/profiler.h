// -Xprof: a sampling profiler. A timer signal interrupts threads as they use processor time, and the handler records
// the thread's stack. The report is printed as the VM exits.
#pragma once

#include "options/values.h"
#include "port/problem.h"

namespace vm {

bool isProfileRequested(const options::Values& values);
// Call this on the main thread, before it runs Java code. Compiled code should be made with -Xjit:positions.
Problem startProfiler(const options::Values& values);

}  // namespace vm
