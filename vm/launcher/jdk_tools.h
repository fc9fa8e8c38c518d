// Called by the name of one of the JDK's tools, the executable is that tool.
#pragma once

#include "vm/launcher/options.h"

namespace vm::launcher {

// Nothing if `name` is no tool's.
std::optional<ParsedOptions> parseToolOptions(std::string_view name, const Words& words);

}  // namespace vm::launcher
