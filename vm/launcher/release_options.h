// The options that only some releases of the JDK have.
#pragma once

#include <string_view>

#include "port/problem.h"

namespace vm::launcher {

// Refuses an argument that is an option of some releases, but unknown to the `java` of the running release.
Problem checkOptionSuitsRelease(std::string_view argument);

}  // namespace vm::launcher
