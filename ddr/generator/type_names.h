// One spelling of type names for all compilers, so that the blob does not depend on which of them built it.
#pragma once

#include <string>
#include <string_view>

namespace ddr {

// g++ and clang spell a template's arguments differently. This gives one spelling for both, which is also valid C++:
// "span<long int const, 4UL >" becomes "span<const long, 4>".
std::string canonicalName(std::string_view name);

}  // namespace ddr
