// Reads the text form of a graph. It may name the classes and methods of sandbox_classes.h.
#pragma once

#include "jit/ir/text.h"
#include "port/problem.h"

namespace jit {

// Into an empty graph, which it leaves analysed, with card barriers and the vectors of x86-64.
Problem parseGraph(std::string_view text, Graph& graph);

}  // namespace jit
