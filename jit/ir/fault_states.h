// The frame state of an access that may fault in a truncated file.
#pragma once

#include "jit/ir/graph.h"

namespace jit {

// The fault throws InternalError. That only unwinds the frames which have no handler at their bytecode, so their locals
// are never read. Returns a copy of the state without those locals.
FrameState* withoutUnwoundValues(Graph& graph, const FrameState* state);

}  // namespace jit
