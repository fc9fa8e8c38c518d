#pragma once

#include <string>

#include "jit/ir/graph.h"

namespace jit {

// Checks the shape of an analysed graph, the types of operands, that definitions dominate their uses, and that every
// access is proved safe (ir/proofs.h). Returns the first fault, or nothing.
std::string verifyGraph(Graph& graph);

}  // namespace jit
