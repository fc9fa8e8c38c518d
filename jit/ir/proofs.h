#pragma once

#include "jit/ir/node.h"

namespace jit {

// Holds one node against the rules of ir/stamp.h. Returns what is wrong with it, or null.
const char* checkProofs(const Node* node);

}  // namespace jit
