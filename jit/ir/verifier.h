#pragma once

#include <string>

#include "jit/ir/graph.h"

namespace jit {

// Checks the shape of an analysed graph, the types of operands, and that definitions dominate their uses.
// Returns the first fault, or nothing.
std::string verifyGraph(Graph& graph);

}  // namespace jit
