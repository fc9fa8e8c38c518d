// The two text forms of a blob that are for checking one build against another.
#pragma once

#include "ddr/blob.h"

namespace ddr {

// Empty if they agree.
std::string describeDifferences(const Blob& actual, const Blob& expected);

// Names and types only, as OpenJ9 generates its accessor classes from.
std::string formatSuperset(const Blob& blob);

}  // namespace ddr
