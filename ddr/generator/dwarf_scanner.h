#pragma once

#include "ddr/blob.h"

namespace ddr {

// The project's types and constants in an object file, and what those types embed. Something that is private to
// monitors.cpp is named as if it were in a namespace monitors_cpp. An object without debug information has none.
// On failure, `error` says why.
OrProblem<std::vector<Structure>> scanDwarf(const std::string& path);

}  // namespace ddr
