#pragma once

#include "ddr/blob.h"

namespace ddr {

// Describes the types and constants that an object file or executable declares outside /usr, with the library types
// they embed, in name order. On failure, `error` says why.
std::optional<std::vector<Structure>> scanDwarf(const std::string& path, std::string& error);

}  // namespace ddr
