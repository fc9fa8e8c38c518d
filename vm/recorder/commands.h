// The diagnostic commands JFR.start, JFR.stop and so on. All but JFR.configure are parsed and run by the JDK's Java
// code.
#pragma once

#include <string_view>

#include "vm/commands/command.h"

namespace vm::recorder {

// As JFR.start, with commas between the parameters.
Result<commands::Answer> startAtLaunch(Thread& thread, std::string_view parameters);

}  // namespace vm::recorder
