// Splitting text, for the port library's readers of system files and for the parsers above it.
#pragma once

#include <algorithm>
#include <string_view>

namespace port {

// Returns the text before the first separator, and removes both it and the separator from `text`.
constexpr std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

}  // namespace port
