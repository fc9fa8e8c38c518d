// Reads the layouts of types, and the values of constants, from the DWARF of an object file.
#pragma once

#include "ddr/blob.h"

namespace ddr {

// Returns the project's types and constants, and the types that those embed. Something that is private to monitors.cpp
// is named as if it were in a namespace monitors_cpp. An object file without debug information gives an empty list.
OrProblem<std::vector<Structure>> scanDwarf(const std::string& path);

}  // namespace ddr
