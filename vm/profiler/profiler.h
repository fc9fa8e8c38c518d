// -Xprof: a sampling profiler. A timer signal interrupts threads as they use processor time, and the handler records
// the thread's stack. The report is printed as the VM exits, unless a tool stops the profiler earlier.
#pragma once

#include <optional>
#include <string>

#include "options/values.h"
#include "port/problem.h"

namespace vm {

bool isProfileRequested(const options::Values& values);
// Call this on the main thread, before it runs Java code. Compiled code should be made with -Xjit:positions.
Problem startProfiler(const options::Values& values);

namespace profiler {

struct Outcome {
  std::string summary;
  Problem problem = {};  // with the file of stacks
};

// One profile is taken at a time. With a path, the collapsed stacks go there when it stops.
Problem start(const std::string& stacksPath);
// Returns nothing if the profiler is not running.
std::optional<Outcome> stop();

}  // namespace profiler
}  // namespace vm
