// What the port's readers of system files share with the parsers above it.
#pragma once

#include <algorithm>
#include <string_view>

namespace port {

// Removes the text up to the first separator, with that, and gives it.
constexpr std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

}  // namespace port
