// Helpers that split, join and match strings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "port/text.h"

namespace vm {

using Words = std::vector<std::string>;

Words splitAt(char separator, std::string_view text);
std::string joinWith(char separator, const Words& words);
using port::takeUntil;
std::string inLowerCase(std::string_view text);

// Whether all of the text matches, with * for any run of characters, and ? and [...] as in a shell.
bool matchesPattern(const std::string& pattern, const std::string& text);

}  // namespace vm
