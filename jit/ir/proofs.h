// The part of the IR checker that holds a node against the rules of ir/stamp.h.
#pragma once

#include "jit/ir/node.h"
#include "port/problem.h"

namespace jit {

Problem checkProofs(const Node* node);

}  // namespace jit
