// Taking apart the text of options.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vm {

using Words = std::vector<std::string>;

Words splitAt(char separator, std::string_view text);
std::string joinWith(char separator, const Words& words);
// Removes the text up to the first separator, with that, and gives it.
std::string_view takeUntil(std::string_view& text, char separator);

// 64m, 1G, 4096. Nothing if it is malformed or too large.
std::optional<size_t> parseSize(std::string_view text);

// Whether all of the text matches, with * for any run of characters.
bool matchesPattern(const std::string& pattern, const std::string& text);

// Of the candidates, the one that takes the fewest edits to reach.
std::string_view nearestWord(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace vm
