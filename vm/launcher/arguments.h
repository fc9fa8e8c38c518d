// The words that the launcher is given, from the command line, the environment and @files.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vm/support/text.h"

namespace vm::launcher {

// The text of an @file: words apart by white space, with quotes, escapes within quotes, and # comments.
Words splitArgumentFile(std::string_view text);
// The text of an environment variable, which has only quotes. Nothing if one is left open.
std::optional<Words> splitVariable(std::string_view text);

// Replaces each entry that is a folder and * by the jars in that folder.
std::string expandClassPath(std::string_view path);

}  // namespace vm::launcher
