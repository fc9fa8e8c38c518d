// The two text forms of a blob that are for checking one build against another.
#pragma once

#include "ddr/blob.h"

namespace ddr {

// Empty if the two blobs agree.
std::string describeDifferences(const Blob& actual, const Blob& expected);

// The names and types without offsets or values, in the text format from which OpenJ9 generates its accessor classes.
std::string formatSuperset(const Blob& blob);

}  // namespace ddr
