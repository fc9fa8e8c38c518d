// HotSpot's flags whose value cannot be chosen here.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vm::flags {

// A flag that has only one true value here. Tools and libraries that ask for the flag get that value.
struct FixedFlag {
  std::string_view name;
  std::string_view value;
  // Why any other value is refused. It is empty if another value only tunes HotSpot, and so is accepted.
  std::string_view whyRefused;
};

std::vector<FixedFlag> fixedFlags();

// The manual's table of the flags that are refused.
std::string refusedFlagsTable();

}  // namespace vm::flags
