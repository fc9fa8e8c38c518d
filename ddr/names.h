// C++, the blob and the superset text each spell nested names in their own way.
#pragma once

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

}  // namespace ddr
