// The tables of -verbose:memory and -verbose:locks.
#pragma once

#include <string>

namespace port {

// A line for each category.
[[nodiscard]] std::string describeMemoryUse();
// A line for each lock rank, the most contended first.
[[nodiscard]] std::string describeLockUse();

}  // namespace port
