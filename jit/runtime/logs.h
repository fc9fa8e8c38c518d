// The listeners behind -Xjit:verbose, trace-osr and perf-map.
#pragma once

#include "jit/options.h"

namespace jit {

// They listen until the process ends.
void startLogs(const Options& options);

}  // namespace jit
