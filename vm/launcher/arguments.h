// The words that the launcher is given, from the command line, the environment and @files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vm::launcher {

using Words = std::vector<std::string>;

// The text of an @file: words apart by white space, with quotes, escapes within quotes, and # comments.
Words splitArgumentFile(std::string_view text);
// The text of an environment variable, which has only quotes. Nothing if one is left open.
std::optional<Words> splitVariable(std::string_view text);

Words splitAt(char separator, std::string_view text);
std::string joinWith(char separator, const Words& words);

// Replaces each entry that is a folder and * by the jars in that folder.
std::string expandClassPath(std::string_view path);

// 64m, 1G, 4096. Nothing if it is malformed or too large.
std::optional<size_t> parseSize(std::string_view text);

// Of the candidates, the one that takes the fewest edits to reach.
std::string_view nearestWord(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace vm::launcher
