// Runs the JDK's tools. When the executable is called through a link named after a tool, such as javac, it runs that
// tool's main class.
#pragma once

#include "vm/launcher/options.h"

namespace vm::launcher {

bool isJdkTool(std::string_view name);

// Returns nothing if `name` is not the name of a tool.
std::optional<ParsedOptions> parseToolOptions(std::string_view name, const Words& words);

}  // namespace vm::launcher
