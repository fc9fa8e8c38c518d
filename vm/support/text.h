// Taking apart the text of options.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "port/text.h"

namespace vm {

using Words = std::vector<std::string>;

Words splitAt(char separator, std::string_view text);
std::string joinWith(char separator, const Words& words);
using port::takeUntil;

// 64m, 1G, 4096. Nothing if it is malformed or too large.
std::optional<size_t> parseSize(std::string_view text);

// Whether all of the text matches, with * for any run of characters, and ? and [...] as in a shell.
bool matchesPattern(const std::string& pattern, const std::string& text);

// Of the candidates, the one that takes the fewest edits to reach.
std::string_view nearestWord(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace vm
