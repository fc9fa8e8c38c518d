// Splits the text of @files and environment variables into arguments, and expands wildcards in class paths.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vm/support/text.h"

namespace vm::launcher {

// Splits the text of an @file at white space. The text may have quotes, escapes within quotes, and # comments.
Words splitArgumentFile(std::string_view text);
// Splits the value of an environment variable, which may have quotes but no escapes or comments. Returns nothing if a
// quote is not closed.
std::optional<Words> splitVariable(std::string_view text);

// Replaces each entry of the form DIR/* by the jars in that folder.
std::string expandClassPath(std::string_view path);

}  // namespace vm::launcher
