// How much work optimised code does, and the meters with which it finds out that it has stayed hot.
#pragma once

#include "jit/frontend/compilation.h"

namespace jit {

// The graph has been optimised, and is not lowered yet.
CallCost estimateCost(const Graph& graph);
// Gives each meter the work that it stands for. Returns false if there are none, because the code cannot be bettered.
bool placeMeters(Compilation& compilation);
// Fills the meters with the work that the code may do before they run out.
void fillMeters(Meters& meters, bool isProbing, const Options& options);

}  // namespace jit
