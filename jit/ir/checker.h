// The IR checker, which -Xjit:verify runs after every pass.
#pragma once

#include "jit/ir/graph.h"
#include "port/problem.h"

namespace jit {

// Checks the shape of an analysed graph, each node against ir/operations.def, that definitions dominate their uses, and
// that every access is proved safe (ir/proofs.h). Reports the first fault.
Problem checkGraph(Graph& graph);

}  // namespace jit
