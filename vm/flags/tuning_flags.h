// HotSpot's flags that tune or check a part of it that neither a program nor an operator sees. They are accepted.
#pragma once

#include <string_view>
#include <vector>

namespace vm::flags {

bool isTuningFlag(std::string_view name);
// Those that are listed by name, and not as a family.
std::vector<std::string_view> tuningFlagNames();

}  // namespace vm::flags
