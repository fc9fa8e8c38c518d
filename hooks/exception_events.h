// Both fire on the thread concerned. Listeners may reach a safepoint, but must not run Java code.
#pragma once

#include <string_view>

namespace hooks {

// The VM itself is about to throw an exception of this class, named with slashes.
struct VmThrowing {
  std::string_view className;
};

// Before the thread's handler for uncaught exceptions runs.
struct ExceptionUncaught {
  std::string_view className;
};

}  // namespace hooks
