// Splitting text, for the port library's readers of system files and for the parsers above it.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace port {

// Returns the text before the first separator, and removes both it and the separator from `text`.
constexpr std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// Takes a word as takeUntil does, and returns the unsigned number with which it starts.
inline std::optional<uint64_t> takeNumber(std::string_view& text) {
  const std::string_view word = takeUntil(text, ' ');
  uint64_t number = 0;
  if (std::from_chars(word.begin(), word.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

}  // namespace port
