// Converts names between C++, the blob and the superset text, each of which spells a nested name differently.
#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace ddr {

inline std::string replaced(std::string text, std::string_view from, std::string_view to, size_t start = 0) {
  for (size_t at = start; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// "vm::Class" is the structure "vm__Class".
inline std::string structureName(std::string_view cppName) { return replaced(std::string(cppName), "::", "__"); }

// 3 for "U32:3", and 0 if the type is not that of a bit-field.
inline unsigned bitFieldWidth(std::string_view type) {
  const size_t colon = type.find_last_not_of("0123456789");
  unsigned width = 0;
  if (colon != std::string_view::npos && type[colon] == ':')
    std::from_chars(type.begin() + colon + 1, type.end(), width);
  return width;
}

}  // namespace ddr
